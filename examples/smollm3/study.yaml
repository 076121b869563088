# yaml-language-server: $schema=../../dist/study.schema.json
name: SmolLM3-3B on word problems and failing tools

models:
  - name: openai:SmolLM3-3B
    label: SmolLM3-3B
    baseUrl: http://127.0.0.1:8089/v1
    maxTokens: 1500
    temperature: 0.6
    topP: 0.95
    timeoutSeconds: 1800
    # Without this, the model goes on calling tools until it is cut off.
    extraBody: { stop: ["</tool_call>"] }

strategies:
  - direct
  - cot
  - { name: self-consistency, label: adaptive vote, n: 5, stop: 0.85 }
  - { name: react, suite: publish }
  - { name: plan-execute, suite: publish }

suites:
  - { name: word-problems, label: word-problems, difficulty: 4, limit: 20 }
  - { name: publish, label: publish, difficulty: 1, limit: 6 }

faults:
  - none
  - { name: flaky, label: flaky, rate: 0.25, suite: publish }

trialLimit: { calls: 24 }
concurrency: 4
