// @ts-check
// Puts as much of ClickHouse's HTTP interface as Signpost uses in front of npm's chdb, which is the real engine but
// cannot listen. It prints its port, runs one statement at a time, and ends with its standard input.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";

const [folder, dataDir] = process.argv.slice(2);
/** @type {{ query(statement: string, format: string): string }} */
const session = new (createRequire(import.meta.url)(folder).Session)(dataDir);
const run = (/** @type {string} */ statement) => session.query(statement, "TabSeparated");
let current = "default";

/**
 * @param {URLSearchParams} parameters
 * @param {string} data follows the statement.
 * @param {[name: string, rows: string][]} tables are the external data.
 */
function answer(parameters, data, tables) {
  const database = parameters.get("database") ?? "default";
  if (database !== current) run(`USE \`${database}\``);
  current = database;
  try {
    for (const [name, rows] of tables) {
      run(`CREATE TEMPORARY TABLE ${name} (${parameters.get(`${name}_structure`)})`);
      if (rows) run(`INSERT INTO ${name} FORMAT TabSeparated\n${rows}`);
    }
    return run(`${parameters.get("query")}\n${data}`);
  } finally {
    for (const [name] of tables) run(`DROP TEMPORARY TABLE IF EXISTS ${name}`);
  }
}

const server = createServer(async (request, response) => {
  try {
    const body = await buffer(request);
    const type = request.headers["content-type"] ?? "";
    const isForm = type.startsWith("multipart/");
    /** @type {[string, string][]} */
    const tables = [];
    for (const [name, file] of isForm ? await new Response(body, { headers: { "Content-Type": type } }).formData() : []) {
      tables.push([name, await new Response(file).text()]);
    }
    response.end(answer(new URL(request.url ?? "", "http://localhost").searchParams, isForm ? "" : body.toString(), tables));
  } catch (error) {
    response.writeHead(500, { "X-ClickHouse-Exception-Code": /Code: (\d+)/.exec(String(error))?.[1] ?? "0" }).end(String(error));
  }
});
server.keepAliveTimeout = 0;
server.listen(0, "127.0.0.1", () => console.log(/** @type {import("node:net").AddressInfo} */ (server.address()).port));
process.stdin.resume().on("end", () => process.exit());
