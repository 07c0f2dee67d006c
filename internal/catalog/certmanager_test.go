package catalog

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestATypoInTheGroupOfCertManagerIsAnError(t *testing.T) {
	for group, isTypo := range map[string]bool{
		"certmanager.io": true, "cert-manger.io": true, "Cert-Manager.io": true, "cert-manager": true, "cert-manager.com": true,
		"cert-manager.io": false, "certmanager.k8s.io": false, "zerossl.cert-manager.io": false, "cert.gardener.cloud": false,
	} {
		_, problems := NewDecoder().Decode(yaml.MustParse("{apiVersion: " + group + "/v1, kind: Issuer, metadata: {name: web}}"))
		if got := fmt.Sprint(problems); len(problems) > 0 != isTypo || isTypo && !strings.Contains(got, `"cert-manager.io"`) {
			t.Errorf("%s: got %q", group, got)
		}
	}
}
