// Made-up traffic of a support bot, one row a minute. From row 3,000 on, a third goes to a release that is worse.
//   node traffic.ts          prints it as JSONL
//   node traffic.ts --send   posts it to PROOFMARK_SERVER, with PROOFMARK_TOKEN
const ROWS = 4000;
const start = Date.now() - ROWS * 60_000;

const rows = Array.from({ length: ROWS }, (_, index) => {
  const order = 1000 + ((index * 37) % 900);
  const isCanary = index >= 3000 && index % 3 === 0;
  const isVague = index % (isCanary ? 2 : 20) === 0;
  return {
    id: `request-${index}`,
    time: new Date(start + index * 60_000).toISOString(),
    version: isCanary ? "2026.10" : "2026.9",
    input: `Where is my order ${order}? Write to customer${index}@mail.example.`,
    output: isVague ? "It should be with you before long." : `Your order #${order} ships tomorrow.`,
    latency_ms: 600 + ((index * 53) % 500),
  };
});

if (process.argv.includes("--send")) {
  const response = await fetch(`${process.env.PROOFMARK_SERVER}/v1/traffic`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.PROOFMARK_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify({ source: "support-bot", rows }),
  });
  console.log(response.status, await response.text());
  process.exitCode = response.ok ? 0 : 1;
} else console.log(rows.map((row) => JSON.stringify(row)).join("\n"));
