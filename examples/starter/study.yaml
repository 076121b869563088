# yaml-language-server: $schema=./study.schema.json
name: starter

# Simulated, so it runs with no key. For real results, name a model such as anthropic:claude-sonnet-4-6.
models:
  - sim:weak

strategies:
  - cot
  - react
  - name: ./second-opinion.ts
    rounds: [1, 2] # a list sweeps a parameter

suites:
  - name: word-problems
    difficulty: 2
  - ./warehouse.ts

faults:
  - none
  - flaky:rate=0.3

limit: 10
trialLimit: { calls: 20 }
