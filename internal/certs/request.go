package certs

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"
	"time"
)

// request returns what to ask an issuer for, less the key and what depends on it.
func (s Spec) request(now time.Time) Request {
	return Request{Template: s.content.template(now), Duration: s.duration}
}

func (c content) template(now time.Time) *x509.Certificate {
	return &x509.Certificate{
		Subject:  c.subject,
		DNSNames: slices.Clone(c.dnsNames), IPAddresses: slices.Clone(c.ips),
		URIs: slices.Clone(c.uris), EmailAddresses: slices.Clone(c.emails),
		KeyUsage: c.usage, ExtKeyUsage: slices.Clone(c.extended),
		IsCA: c.isCA, BasicConstraintsValid: true,
		NotBefore: now,
	}
}

func (c content) csr(key crypto.Signer) (*x509.CertificateRequest, error) {
	usages, err := c.usageExtensions()
	if err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{
		Subject: c.subject, DNSNames: c.dnsNames, IPAddresses: c.ips, URIs: c.uris, EmailAddresses: c.emails,
		ExtraExtensions: usages,
	}, key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificateRequest(der)
}

// usageExtensions encodes the usages for a request. crypto/x509 does that only
// for certificates, so they are taken from one that is made to be thrown away.
func (c content) usageExtensions() ([]pkix.Extension, error) {
	if c.bareCSR {
		return nil, nil
	}
	public, key, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{KeyUsage: c.usage, ExtKeyUsage: c.extended}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	if err != nil {
		return nil, err
	}
	scrap, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(scrap.Extensions, func(e pkix.Extension) bool {
		return !e.Id.Equal(asn1.ObjectIdentifier{2, 5, 29, 15}) && !e.Id.Equal(asn1.ObjectIdentifier{2, 5, 29, 37})
	}), nil
}

// fingerprint stands for all of a spec that needs a new certificate when it
// changes. Comparing it, and not the certificate, lets a CA alter what it was
// asked for. It is stored: a change to the text here renews every certificate.
func (s Spec) fingerprint() string {
	c, sum := s.content, sha256.New()
	line := func(name string, values ...string) {
		sum.Write(fmt.Appendf(nil, "%s %+q\n", name, slices.Sorted(slices.Values(values))))
	}
	line("issuer", s.issuer())
	line("cn", c.subject.CommonName)
	line("serial", c.subject.SerialNumber)
	line("o", c.subject.Organization...)
	line("ou", c.subject.OrganizationalUnit...)
	line("c", c.subject.Country...)
	line("l", c.subject.Locality...)
	line("st", c.subject.Province...)
	line("street", c.subject.StreetAddress...)
	line("postal", c.subject.PostalCode...)
	line("names", alternativeNames(c.template(time.Time{}))...)
	line("usages", fmt.Sprintf("%d %d %t", c.usage, c.extended, c.isCA))
	line("key", fmt.Sprintf("%s %d", s.key.algorithm, s.key.size))
	line("duration", fmt.Sprintf("%d", s.duration))
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// issuer is the stored form of IssuerRef.
func (s Spec) issuer() string {
	return s.IssuerRef.Group + "/" + s.IssuerRef.Kind + "/" + s.IssuerRef.Namespace + "/" + s.IssuerRef.Name
}
