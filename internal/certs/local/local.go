// Package local holds the issuers that sign in this process, and so need no
// network: cert-manager's selfSigned and ca.
package local

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"fmt"
	"time"

	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"

	"github.com/bindery-dev/bindery/internal/certs"
)

// orderless is the part of an issuer that signs anything, in one step.
type orderless struct{}

// Check accepts every request.
func (orderless) Check(certs.Request) error { return nil }

// Abandon has nothing to cancel, since no order is ever saved.
func (orderless) Abandon(context.Context, certs.Order) error { return nil }

// templateOf returns a copy of a request's template, with its validity set.
func templateOf(request certs.Request) *x509.Certificate {
	template := *request.Template
	template.NotBefore = template.NotBefore.Truncate(time.Second)
	template.NotAfter = template.NotBefore.Add(cmp.Or(request.Duration, cmapi.DefaultCertificateDuration))
	template.BasicConstraintsValid = true
	return &template
}

// sign leaves the serial number to crypto/x509, which picks a random one.
func sign(template, parent *x509.Certificate, public crypto.PublicKey, key crypto.Signer) (*x509.Certificate, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, parent, public, key)
	if err != nil {
		return nil, fmt.Errorf("signing: %w", err)
	}
	return x509.ParseCertificate(der)
}
