# yaml-language-server: $schema=../../dist/study.schema.json
name: SmolLM2-1.7B on word problems and a ledger

models:
  - name: openai:smollm2-1.7b-instruct
    label: SmolLM2-1.7B
    baseUrl: http://127.0.0.1:8089/v1
    maxTokens: 400
    temperature: 0.7
    timeoutSeconds: 900

strategies:
  - direct
  - cot
  - thinking
  - plan-and-solve
  - self-consistency:n=3
  - self-refine:rounds=1
  - react
  - plan-execute
  - tot:depth=2,n=2

suites:
  - { name: word-problems, difficulty: 1, limit: 12 }
  - { name: ledger, difficulty: 1, limit: 3 }

faults:
  - none
  - flaky:rate=0.3

trialLimit: { calls: 10 }
concurrency: 4
