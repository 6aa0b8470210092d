// Runs npm's oidc-provider on loopback. Any password signs in, and the login name is the subject.
import { pathToFileURL } from "node:url";

const [folder, issuer, redirectUri] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${folder}/lib/index.js`));
const { hostname, port } = new URL(issuer);

new Provider(issuer, {
  clients: [{ client_id: "signpost", client_secret: "secret", redirect_uris: [redirectUri] }],
  claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
  pkce: { required: () => true },
  findAccount: (_, name) => ({
    accountId: name,
    claims: () => ({ sub: name, email: `${name}@example.com`, email_verified: true, groups: ["Marketing"] }),
  }),
}).listen(port, hostname);
