// oidc-provider, an OpenID-certified server, with its defaults and its own sign-in pages. Any password will do.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { createRequire } from "node:module";

const [folder, issuer, redirect, certificate] = process.argv.slice(2);
const { default: Provider } = await import(createRequire(`${folder}/`).resolve("oidc-provider"));
const provider = new Provider(issuer, {
  clients: [{ client_id: "sentrydesk", client_secret: "a+secret/with=signs", redirect_uris: [redirect] }],
  claims: { openid: ["sub"], email: ["email", "email_verified"], profile: ["name"] },
  pkce: { required: () => true },
  findAccount: (_, id) => ({
    accountId: id,
    claims: () => ({ sub: id, name: id, email: `${id}@bank.example`, email_verified: true }),
  }),
});
const pem = readFileSync(certificate);
createServer({ key: pem, cert: pem }, provider.callback()).listen(new URL(issuer).port, "127.0.0.1", () => {
  console.log("listening");
});
