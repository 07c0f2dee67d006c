package local

import (
	"context"
	"errors"

	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	certutil "k8s.io/client-go/util/cert"

	"github.com/bindery-dev/bindery/internal/certs"
)

// SelfSigned signs each certificate with its own key.
type SelfSigned struct {
	orderless
	Spec cmapi.SelfSignedIssuer
}

// Authority is the same for all, since each certificate is its own CA.
func (SelfSigned) Authority() string { return "selfSigned" }

// Issue returns a certificate that is also its own root.
func (s SelfSigned) Issue(_ context.Context, request certs.Request, _ certs.Order) (certs.Issued, error) {
	if request.Key == nil {
		return certs.Issued{}, errors.New("a selfSigned issuer needs the private key of the request")
	}
	template := templateOf(request)
	template.CRLDistributionPoints = s.Spec.CRLDistributionPoints
	leaf, err := sign(template, template, request.Key.Public(), request.Key)
	if err != nil {
		return certs.Issued{}, err
	}
	text, err := certutil.EncodeCertificates(leaf)
	return certs.Issued{Chain: text, CA: text}, err
}

// Vouches reports whether a certificate is self-signed.
func (SelfSigned) Vouches(_ context.Context, issued certs.Issued) (bool, error) {
	chain, err := certutil.ParseCertsPEM(issued.Chain)
	return err == nil && certs.IsSelfSigned(chain[0]), nil
}
