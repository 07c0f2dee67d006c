package certs_test

import (
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/internal/certs"
	"github.com/bindery-dev/bindery/internal/certs/local"
)

func TestSpecProblems(t *testing.T) {
	for _, c := range []struct{ fields, field, message string }{
		{"isCA: true", "spec", "names nothing"},
		{"dnsName: [a]", "spec.dnsName", `did you mean "dnsNames"`},
		{"dnsNames: [a, 'b.*.com']", "spec.dnsNames[1]", "not a DNS name"},
		{"dnsNames: [bücher.de]", "spec.dnsNames[0]", "xn--"},
		{"dnsNames: ['']", "spec.dnsNames[0]", "not a DNS name"},
		{"ipAddresses: [10.0.0.0/8]", "spec.ipAddresses[0]", "not an IP address"},
		{"uris: [a/b]", "spec.uris[0]", "absolute URI"},
		{"emailAddresses: ['A <a@b.c>']", "spec.emailAddresses[0]", "bare email"},
		{"commonName: " + strings.Repeat("a", 65), "spec.commonName", "64 bytes"},
		{"commonName: a, issuerRef: {kind: Issuer}", "spec.issuerRef.name", "is required"},
		{"commonName: a, usages: [serverAuth]", "spec.usages[0]", `"server auth"`},
		{"commonName: a, duration: 90d", "spec.duration", "not a valid duration"},
		{"commonName: a, duration: 59m", "spec.duration", "at least 1h"},
		{"commonName: a, renewBefore: 1m", "spec.renewBefore", "at least 5m"},
		{"commonName: a, duration: 2h, renewBefore: 2h", "spec.renewBefore", "less than the duration"},
		{"commonName: a, renewBeforePercentage: 100", "spec.renewBeforePercentage", "1 to 99"},
		{"commonName: a, renewBeforePercentage: 5, renewBefore: 1h", "spec.renewBeforePercentage", "remove one"},
		{"commonName: a, privateKey: {size: 1024}", "spec.privateKey.size", "2048"},
		{"commonName: a, privateKey: {algorithm: ECDSA, size: 2048}", "spec.privateKey.size", "521"},
		{"commonName: a, privateKey: {algorithm: Ed25519, size: 2048}", "spec.privateKey.size", "remove it"},
		{"commonName: a, privateKey: {algorithm: rsa}", "spec.privateKey.algorithm", "RSA"},
		{"commonName: a, privateKey: {encoding: DER}", "spec.privateKey.encoding", "PKCS8"},
		{"commonName: a, privateKey: {rotationPolicy: never}", "spec.privateKey.rotationPolicy", "Never"},
		{"commonName: a, secretTemplate: {labels: {a: b c}}", "spec.secretTemplate.labels", "not valid"},
		{"commonName: a, keystores: {jks: {create: true}}", "spec.keystores", "not supported"},
		{"commonName: a, additionalOutputFormats: [{type: DER}]", "spec.additionalOutputFormats", "not supported"},
		{"commonName: a, nameConstraints: {critical: true}", "spec.nameConstraints", "not supported"},
		{"commonName: a, renewal: {policy: Disabled}", "spec.renewal", "not supported"},
		{"commonName: a, revisionHistoryLimit: 1", "spec.revisionHistoryLimit", "not supported"},
		{"commonName: a, signatureAlgorithm: SHA512WithRSA", "spec.signatureAlgorithm", "not supported"},
		{"otherNames: [{oid: 1.2.3}]", "spec.otherNames", "not supported"},
		{"literalSubject: CN=a", "spec.literalSubject", "not supported"},
	} {
		spec, problems := certs.SpecOf(object("web", c.fields))
		if len(problems) != 1 || problems[0].Field != c.field || !strings.Contains(problems[0].Message, c.message) ||
			problems[0].Object.String() != "Certificate/default/web" || spec.IssuerRef.Kind != "Issuer" {
			t.Errorf("%s: got %v", c.fields, problems)
		}
	}
}

func TestSpecNamesItsIssuerAndSecret(t *testing.T) {
	for ref, want := range map[string]api.Ref{
		"{name: a}": {Group: "cert-manager.io", Kind: "Issuer", Namespace: "default", Name: "a"},
		"{name: a, kind: ClusterIssuer, group: zerossl.cert-manager.io}": {Group: "zerossl.cert-manager.io", Kind: "ClusterIssuer", Name: "a"},
	} {
		spec := specOf(t, "web", web+", secretTemplate: {labels: {a: b}, annotations: {c: d}}, issuerRef: "+ref)
		if spec.IssuerRef != want || spec.SecretName != "tls" || spec.Labels["a"] != "b" || spec.Annotations["c"] != "d" {
			t.Errorf("%s: got %+v", ref, spec)
		}
	}
}

func TestCertificateSaysWhatWasAsked(t *testing.T) {
	w := newWorld(t)
	c := w.issues(`commonName: Zoë, subject: {organizations: [Acme], countries: [DE], serialNumber: "7"},
  dnsNames: [B.example., a_b.example, b.example], ipAddresses: ["::1"], uris: ["spiffe://a/b"], emailAddresses: [a@b.example],
  usages: [signing, client auth, server auth], duration: 48h, privateKey: {algorithm: ECDSA}`, w.ca.signer)
	leaf := leafOf(t, c)
	got := fmt.Sprintf("%s %s %d %d %t %s", leaf.Subject, c.Names, leaf.KeyUsage, leaf.ExtKeyUsage, leaf.IsCA, leaf.NotAfter.Sub(leaf.NotBefore))
	if want := "SERIALNUMBER=7,CN=Zoë,O=Acme,C=DE [b.example a_b.example ::1 spiffe://a/b a@b.example] 1 [1 2] false 48h0m0s"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestKeys(t *testing.T) {
	for _, c := range []struct {
		settings, header string
		algorithm        x509.PublicKeyAlgorithm
		bits             int
	}{
		{"", "RSA PRIVATE KEY", x509.RSA, 2048},
		{"size: 3072, encoding: PKCS8", "PRIVATE KEY", x509.RSA, 3072},
		{"algorithm: ECDSA", "EC PRIVATE KEY", x509.ECDSA, 256},
		{"algorithm: ECDSA, size: 521, encoding: PKCS8", "PRIVATE KEY", x509.ECDSA, 521},
		{"algorithm: Ed25519", "PRIVATE KEY", x509.Ed25519, 0},
	} {
		got := newWorld(t).issues("commonName: a, privateKey: {"+c.settings+"}", local.SelfSigned{})
		leaf, bits := leafOf(t, got), 0
		switch key := leaf.PublicKey.(type) {
		case *rsa.PublicKey:
			bits = key.N.BitLen()
		case *ecdsa.PublicKey:
			bits = key.Params().BitSize
		}
		header, _, _ := strings.Cut(string(got.Fields["tls.key"]), "\n")
		if leaf.PublicKeyAlgorithm != c.algorithm || bits != c.bits || header != "-----BEGIN "+c.header+"-----" {
			t.Errorf("%s: got %s, %d bits, %s", c.settings, leaf.PublicKeyAlgorithm, bits, header)
		}
	}
}

func TestUsagesInTheSigningRequest(t *testing.T) {
	for encode, want := range map[string][]string{"true": {"2.5.29.15", "2.5.29.17", "2.5.29.37"}, "false": {"2.5.29.17"}} {
		w := newWorld(t)
		w.issues(web+", usages: [signing, server auth], encodeUsagesInRequest: "+encode, w.ca)
		var got []string
		for _, extension := range w.ca.last.CSR.Extensions {
			got = append(got, extension.Id.String())
		}
		if slices.Sort(got); !slices.Equal(got, want) || w.ca.last.CSR.CheckSignature() != nil {
			t.Errorf("%s: got %v", encode, got)
		}
	}
}
