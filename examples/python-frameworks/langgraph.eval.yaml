kind: evaluation
metadata: { name: langgraph }
spec:
  subject: { kind: agent, module: with_langgraph.py }
  candidates: [smollm2]
  dataset:
    kind: fixed
    rows:
      - id: looks-the-order-up
        input: Where is my order A-17?
        expected: [{ name: lookup_order, arguments: { id: A-17 } }]
        evaluators: [{ kind: contains, params: { value: shipped } }]
      - { id: greets, input: Good morning!, expected: [] }
  evaluators: [tool_trajectory]
