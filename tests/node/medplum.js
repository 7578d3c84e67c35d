// Serves Medplum's FHIR engine on a loopback port, which it prints, until its input closes.
// Each base, /<name>, is a separate store that starts empty.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import * as core from "@medplum/core";
import { readJson } from "@medplum/definitions";
import { FhirRouter, MemoryRepository } from "@medplum/fhir-router";

core.indexStructureDefinitionBundle(readJson("fhir/r4/profiles-types.json"));
core.indexStructureDefinitionBundle(readJson("fhir/r4/profiles-resources.json"));
core.indexSearchParameterBundle(readJson("fhir/r4/search-parameters.json"));

const router = new FhirRouter();
const stores = new Map();

async function handle(request, store, url) {
  const { method, headers } = request;
  const sent = await text(request);
  const body = sent ? JSON.parse(sent) : undefined;
  if (body?.resourceType) core.validateResource(body); // the in-memory store would keep anything
  if (!stores.has(store)) stores.set(store, new MemoryRepository());
  return router.handleRequest({ method, url, pathname: "", params: {}, query: {}, body, headers }, stores.get(store));
}

const server = createServer(async (request, response) => {
  const [, store, url] = request.url.match(/^\/?([^/?]*)\/?(.*)$/);
  const [outcome, resource] = await handle(request, store, url).catch((error) => [core.normalizeOperationOutcome(error)]);
  const status = core.getStatus(outcome);
  const version = resource?.meta?.versionId;
  response.setHeader("Content-Type", "application/fhir+json");
  if (version) response.setHeader("ETag", `W/"${version}"`);
  if (version && request.method === "POST") {
    const base = `http://${request.headers.host}/${store}`;
    response.setHeader("Location", `${base}/${core.getReferenceString(resource)}/_history/${version}`);
  }
  response.writeHead(status).end(JSON.stringify(resource ?? outcome));
});

server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
