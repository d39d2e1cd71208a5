// Makes X.509 certificates. The library is heavy, so this is a bundle of its own, loaded only when one is due.
import "reflect-metadata";
import { createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
/** A start date would protect nothing here, and would shut out a machine whose clock is behind. */
const ALWAYS = new Date("1970-01-01T00:00:00Z");
/** RFC 5280's way to say that a certificate does not expire. */
const FOREVER = new Date("9999-12-31T23:59:59Z");
const LONGEST_COMMON_NAME = 64;

/** Both in PEM. */
export interface Authority {
  readonly certificate: string;
  readonly key: string;
}

export interface Subject {
  readonly name: string;
  readonly hosts: readonly string[];
  readonly key: string;
}

export function newKey(): string {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: ALGORITHM.namedCurve });
  return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

export async function newAuthority(): Promise<Authority> {
  const key = newKey();
  const keys = await keyPairOf(key);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: [{ O: ["systole"] }, { CN: [`authority ${randomBytes(8).toString("hex")}`] }],
    notBefore: ALWAYS,
    notAfter: FOREVER,
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { certificate: `${certificate.toString("pem")}\n`, key };
}

/** The certificate serves at both ends of a connection. */
export async function certify(authority: Authority, { name, hosts, key }: Subject, until: Date): Promise<string> {
  const [signer, { publicKey }] = await Promise.all([keyPairOf(authority.key), keyPairOf(key)]);
  const certificate = await x509.X509CertificateGenerator.create({
    subject: [{ O: ["systole"] }, { CN: [name.slice(0, LONGEST_COMMON_NAME)] }],
    issuer: new x509.X509Certificate(authority.certificate).subjectName,
    notBefore: ALWAYS,
    notAfter: until,
    signingAlgorithm: ALGORITHM,
    publicKey,
    signingKey: signer.privateKey,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
      new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }))),
      await x509.AuthorityKeyIdentifierExtension.create(signer.publicKey),
    ],
  });
  return `${certificate.toString("pem")}\n`;
}

async function keyPairOf(pem: string): Promise<webcrypto.CryptoKeyPair> {
  const secret = createPrivateKey(pem).export({ type: "pkcs8", format: "der" });
  const open = createPublicKey(pem).export({ type: "spki", format: "der" });
  return {
    privateKey: await webcrypto.subtle.importKey("pkcs8", secret, ALGORITHM, false, ["sign"]),
    publicKey: await webcrypto.subtle.importKey("spki", open, ALGORITHM, true, ["verify"]),
  };
}
