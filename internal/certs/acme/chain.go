package acme

import (
	"bytes"
	"context"
	"errors"

	"github.com/mholt/acmez/v3/acme"
	certutil "k8s.io/client-go/util/cert"

	"github.com/bindery-dev/bindery/internal/certs/acme/dns01"
)

// download returns the chain whose top is signed by preferredChain, or else the CA's first.
func (a *attempt) download(ctx context.Context, current acme.Order) ([]byte, error) {
	offers, err := a.client.GetCertificateChain(ctx, a.owner, current.Certificate)
	if err != nil {
		return nil, judge("download the certificate", err)
	}
	var chosen []byte
	for _, offer := range offers {
		chain, err := certutil.ParseCertsPEM(offer.ChainPEM)
		// A CA may give one order to two requests for the same names.
		if err != nil || !bytes.Equal(chain[0].RawSubjectPublicKeyInfo, a.request.CSR.RawSubjectPublicKeyInfo) {
			continue
		}
		if a.spec.PreferredChain == "" || chain[len(chain)-1].Issuer.CommonName == a.spec.PreferredChain {
			return offer.ChainPEM, nil
		}
		if chosen == nil {
			chosen = offer.ChainPEM
		}
	}
	if chosen == nil {
		return nil, dns01.Dead(errors.New("the CA returned no certificate for this key"))
	}
	return chosen, nil
}
