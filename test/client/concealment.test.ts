import { expect } from "chai";
import { withoutSecrets } from "../../src/client/concealment.ts";
import { configurationOf } from "../support/formats.ts";
import { aPod, aVolume, holding } from "../support/inventories.ts";

describe("a configuration without its secrets", () => {
  it("hides them wherever pairs stand, and keeps the rest", () => {
    const shown = JSON.stringify(
      withoutSecrets(
        configurationOf(`
          node n1 attributes ipmi_password=canary1
          rsc_template base ocf:systole:dummy params token=canary2
          primitive db ocf:systole:dummy params password=canary3 again="-p canary3" url="pg://me:canary4@host/db" \\
            cmd="run --api-key canary5" pool=fast meta secret=canary6 op monitor interval=5s passwd=canary7
          location near db rule 5: ipmi_password eq canary8
          alert hook /bin/true attributes secret=canary9 to "https://hooks.example/canary10"
          property cluster-secret=canary11`),
      ),
    );
    expect(shown.match(/canary\d+/g)).to.equal(null);
    expect(shown).to.include('"pool":"fast"').and.include("pg://me:******@host/db");
  });

  it("hides a pod's variables, flags and annotations, a volume's key, and foreign XML", () => {
    const container = {
      name: "c",
      env: [{ name: "A", value: "canary1" }],
      args: ["--password", "canary2", "--key=canary3"],
    };
    const source = { type: "rbd", image: "disk", options: { key: "canary4" } };
    const configuration = holding({
      pods: [{ ...aPod("web"), spec: { container }, annotations: { note: "canary5" } }],
      volumes: [aVolume("disk", { source })],
      classes: [{ name: "fast", provisioner: "systole/rbd", parameters: { adminSecret: "canary6" } }],
    });
    const foreign = [{ name: "acls", text: '<nvpair name="password" value="canary7"/>' }];
    const shown = JSON.stringify(withoutSecrets({ ...configuration, foreign }));
    expect(shown.match(/canary\d+/g)).to.equal(null);
    expect(shown).to.include('"image":"disk"').and.include('"--password"');
  });
});
