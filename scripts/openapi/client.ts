// A client as a user would write it, with no casts. .ci/openapi generates schema.ts, and runs this against the binary.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import createClient from "openapi-fetch";
import type { paths, webhooks } from "./schema.js";

type Delivery = webhooks[keyof webhooks]["post"]["requestBody"]["content"]["application/json"];

const [baseUrl, token] = process.argv.slice(2);
const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

async function ok<Data>(call: Promise<{ data?: Data; error?: { detail?: string } }>): Promise<NonNullable<Data>> {
  const { data, error } = await call;
  assert(data, error?.detail);
  return data;
}

function describe(delivery: Delivery): string[] {
  switch (delivery.type) {
    case "batch":
      return delivery.data.flatMap(describe);
    case "link.visited":
      // @ts-expect-error A visit has no amount, so this fails to compile unless the type has narrowed.
      assert.equal(delivery.data.amount, undefined);
      return [`visit on ${delivery.data.platform}`];
    case "link.converted":
      return [`${delivery.data.type} of ${delivery.data.amount}`];
    case "link.updated":
      return [`edit of ${delivery.data.key}`];
    default:
      return [delivery.type];
  }
}

const heard = new Set<string>();
const receiver = createServer(async (request, response) => {
  for (const line of describe(JSON.parse(await text(request)))) heard.add(line);
  response.end();
}).listen(0, "127.0.0.1");
await once(receiver, "listening");
const address = receiver.address();
assert(address && typeof address === "object");
await ok(api.POST("/api/v1/webhooks", {
  body: { url: `http://127.0.0.1:${address.port}/`, events: ["link.visited", "link.converted", "link.updated"], batchSize: 10 },
}));

// Create a link.
const link = await ok(api.POST("/api/v1/links", {
  params: { header: { "Idempotency-Key": "sale" } },
  body: {
    url: "https://shop.example/sale", key: "sale", title: "Sale", tags: ["spring"], trackConversions: true,
    utm: { source: "newsletter", term: "shoes" }, data: { kept: "1", dropped: "2" },
  },
}));
assert.equal(link.shortUrl, `${baseUrl}/sale`);

// Clear fields.
const edited = await ok(api.PATCH("/api/v1/links/{id}", {
  params: { path: { id: link.id } },
  body: { title: null, tags: null, expiresAt: null, ios: null, utm: { term: null }, data: { dropped: null } },
}));
assert.deepEqual([edited.title, edited.tags, edited.utm, edited.data], [undefined, undefined, { source: "newsletter" }, { kept: "1" }]);

// Page a list.
for (const externalId of ["sku/1", "sku/2"]) {
  await ok(api.PUT("/api/v1/external-links/{externalId}", { params: { path: { externalId } }, body: { url: "https://shop.example/" } }));
}
const listed: (string | undefined)[] = [];
for (let after: string | undefined; ; ) {
  const page = await ok(api.GET("/api/v1/links", { params: { query: { limit: 2, after } } }));
  if (page.items.length === 0) break;
  listed.push(...page.items.map((item) => item.externalId));
  after = page.next;
}
assert.deepEqual(listed, ["sku/2", "sku/1", undefined]);

// Report a sale.
const chrome = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";
const click = await fetch(link.shortUrl, { redirect: "manual", headers: { "User-Agent": chrome } });
const clickId = new URL(click.headers.get("Location") ?? "").searchParams.get("sp_click");
assert(clickId);
const sale = await ok(api.POST("/api/v1/conversions", { body: { type: "sale", eventId: "order-1", clickId, amount: 12900, currency: "EUR" } }));
assert.deepEqual([sale.attributed, sale.linkId], [true, link.id]);

// Narrow the webhooks' bodies.
while (heard.size < 3) await setTimeout(50);
assert.deepEqual([...heard].sort(), ["edit of sale", "sale of 12900", "visit on desktop"]);
receiver.close();
receiver.closeAllConnections();

// Read a filtered report.
const report = (source: string) =>
  ok(api.GET("/api/v1/stats", { params: { query: { source: [source], exclude: ["platform:ios"], by: "platform", compare: "previous" } } }));
const ofNewsletter = await report("newsletter");
assert.deepEqual([ofNewsletter.clicks, ofNewsletter.revenue.EUR, ofNewsletter.previous?.clicks], [1, 12900, 0]);
assert.deepEqual(ofNewsletter.breakdown?.map((line) => line.value), ["desktop"]);
assert.equal(ofNewsletter.series.reduce((sum, point) => sum + point.clicks, 0), 1);
assert.equal((await report("radio")).clicks, 0);

console.log("The generated client works.");
