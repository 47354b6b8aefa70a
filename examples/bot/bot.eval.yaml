# yaml-language-server: $schema=../../schema/definition.json
# Start the bot first: node examples/bot/server.ts
kind: evaluation
metadata: { name: help-bot }
spec:
  subject:
    kind: bot
    url: http://127.0.0.1:8787/chat
    request: { message: "{{ input }}", session: "{{ session }}" }
    response: { text: $.text, context: $.sources, session: $.session }
    timeout: 10m # a small model on a laptop
  concurrency: 1
  dataset:
    kind: fixed
    rows:
      - id: returns
        input: How long do I have to return an item?
        evaluators: [{ kind: contains, params: { value: 30 days } }]
      - id: remembers
        turns:
          - input: My name is Ada. What does shipping cost?
            evaluators: [{ name: price, kind: contains, params: { value: 4 euros } }]
          - input: What is my name?
            evaluators: [{ name: memory, kind: contains, params: { value: Ada } }]
      - id: fresh-session
        input: What is my name?
        evaluators: [{ kind: not_contains, params: { value: Ada } }]
  evaluators:
    - { name: short, kind: answer_length, params: { max: 300 } }
