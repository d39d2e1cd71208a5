/** A server's certificate and key, and the certificate of the authority that signed it. All in PEM. */
export async function serverCertificate(name: string, hosts: string[]) {
  // As the source imports it. A static import would load a second copy of the X.509 library, and break the first.
  const { certify, newAuthority, newKey } = await import("../../src/servers/certificates.ts");
  const [authority, key] = [await newAuthority(), newKey()];
  const cert = await certify(authority, { name, hosts, key }, new Date(Date.now() + 3_600_000));
  return { cert, key, ca: authority.certificate };
}
