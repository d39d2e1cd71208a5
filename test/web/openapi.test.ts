import { expect } from "chai";
import { Access } from "../../src/web/access.ts";
import { createApp } from "../../src/web/app.ts";
import { LIMITS } from "../../src/web/limits.ts";
import { openApiDocument } from "../../src/web/openapi.ts";
import { readSite } from "../../src/web/site.ts";
import { tempDir } from "../support/temp.ts";

describe("the OpenAPI document", () => {
  const document = JSON.parse(JSON.stringify(openApiDocument()));
  const operations = Object.entries(document.paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({ path, method, ...operation })),
  );

  it("describes every route that is served, and no other", async () => {
    const { routes } = createApp(new Access(tempDir(), 1), await readSite({}), LIMITS, () => undefined);
    const served = routes.filter(({ path }) => path !== "/*").map(({ method, path }) => `${method} ${path}`);
    const described = operations.map(({ method, path }) => `${method.toUpperCase()} ${path.replace("{id}", ":id")}`);
    expect(described).to.have.members([...new Set(served)]);
  });

  it("gives each operation a name of its own, its errors, and the fields of OpenAPI alone", () => {
    const known = ["operationId", "summary", "description", "parameters", "requestBody", "responses"];
    expect(new Set(operations.map(({ operationId }) => operationId)).size).to.equal(operations.length);
    for (const { path, method, ...operation } of operations) {
      expect(known).to.include.members(Object.keys(operation));
      expect(operation.responses).to.include.keys("200", "default");
    }
  });

  it("refers to no schema that it lacks", () => {
    const named = [...JSON.stringify(document).matchAll(/"#\/components\/schemas\/(\w+)"/g)].map(([, name]) => name);
    expect(document.openapi).to.equal("3.1.0");
    expect(document.components.schemas).to.have.keys([...new Set(named)]);
  });
});
