// Runs against the server that .ci/clients sets up.
import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { test } from "node:test";
import { Signpost, type Storage } from "./signpost.js";

const { ORIGIN: origin = "", APP_TOKEN: token = "", REFERRER: referrer = "" } = process.env;
const client = new Signpost({ origin, platform: "android", token });

function newStorage(): Storage {
  const items = new Map<string, string>();
  return { getItem: (key) => items.get(key) ?? null, setItem: (key, value) => void items.set(key, value) };
}

test("resolves a link", async () => {
  const opening = await client.resolve(`${origin}/p/caf%C3%A9?ref=mail`);
  assert.equal(opening.params.id, "café");
  assert.equal(opening.query.ref, "mail");
  assert.equal(opening.deepLink, `shop://product/caf%C3%A9?sp_click=${opening.clickId}`);
  const onTheWeb = await new Signpost({ origin, platform: "web" }).resolve(`${origin}/p/42`);
  assert.match(onTheWeb.deepLink, /^https:\/\/shop\.example\/p\/42/);
  await assert.rejects(client.resolve(`${origin}/missing`), { kind: "notFound" });
  await assert.rejects(client.resolve(`${origin}/locked`), { kind: "denied" });
  assert.equal((await client.resolve(`${origin}/locked`, "sesame")).url, "https://shop.example/");
});

test("redeems an install once, and tries again after a failure", async () => {
  const silent = createServer().listen(0, "127.0.0.1");
  await once(silent, "listening");
  const { port } = silent.address() as AddressInfo;
  const offline = new Signpost({ origin: `http://127.0.0.1:${port}`, platform: "android", timeoutMs: 200 });
  const storage = newStorage();
  const redeem = (by: Signpost, into: Storage) => by.redeemInstall(into, () => referrer);
  await assert.rejects(redeem(offline, storage), { kind: "timeout" });
  silent.close();
  await assert.rejects(redeem(offline, storage), { kind: "network" });

  const opening = await redeem(client, storage);
  assert.equal(opening?.sharedBy, "ada");
  assert.equal(opening?.params.id, "42");
  assert.equal(await client.redeemInstall(storage, () => assert.fail("the referrer was read again")), null);
  assert.equal(await redeem(client, newStorage()), null);
  assert.equal(await offline.redeemInstall(newStorage(), () => "a shopping list"), null);
});

test("makes a share link", async () => {
  const data = { note: '"Hi"\n😀' };
  const url = await client.share({ url: "https://shop.example/", deepLink: "shop://invite", sharedBy: "bob", data });
  const opening = await client.resolve(url);
  assert.deepEqual([opening.deepLink, opening.sharedBy, opening.data], ["shop://invite", "bob", data]);
  await assert.rejects(client.share({ url: "https://elsewhere.example/" }), {
    kind: "invalid",
    message: /allowedHosts/,
  });
});
