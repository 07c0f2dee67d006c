package pipelines

import (
	"crypto/tls"
	"net/http"
	"testing"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

func TestRecorderDoesNotHideTheTransport(t *testing.T) {
	want := &tls.Config{}
	if got, err := utilnet.TLSClientConfig(recorder{next: &http.Transport{TLSClientConfig: want}}); got != want {
		t.Errorf("client-go finds %v: %v", got, err)
	}
}
