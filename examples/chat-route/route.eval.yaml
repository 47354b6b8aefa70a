# yaml-language-server: $schema=../../schema/definition.json
# Start the route first: node examples/chat-route/server.ts
kind: evaluation
metadata: { name: chat-route }
spec:
  subject: { kind: bot, url: "http://127.0.0.1:8788/api/chat" }
  dataset:
    kind: fixed
    rows:
      - id: looks-the-order-up-once
        turns:
          - input: Where is my order A-17?
            evaluators:
              - { kind: tool_called, params: { name: lookup_order } }
              - { kind: contains, params: { value: shipped } }
          - input: Thank you!
            evaluators: [{ kind: tool_not_called, params: { name: lookup_order } }]
  evaluators: [{ kind: max_steps, params: { max: 1 } }]
