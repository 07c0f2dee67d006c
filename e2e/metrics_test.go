//go:build e2e

package e2e

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
)

// metrics scrapes the controller, whose certificate is self-signed.
func (b binderyController) metrics(t *testing.T) string {
	t.Helper()
	client := http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true,
	}}
	var body []byte
	eventually(t, func() error {
		response, err := client.Get("https://" + b.metricsAddr + "/metrics")
		if err != nil {
			return err
		}
		body, err = io.ReadAll(response.Body)
		check(t, response.Body.Close())
		return err
	})
	return string(body)
}

// passes counts the reconciliations that a controller has finished.
func (b binderyController) passes(t *testing.T, controller string) (sum float64) {
	t.Helper()
	for line := range strings.Lines(b.metrics(t)) {
		if strings.HasPrefix(line, `controller_runtime_reconcile_total{controller="`+controller+`"`) {
			n, err := strconv.ParseFloat(strings.Fields(line)[1], 64)
			check(t, err)
			sum += n
		}
	}
	return sum
}

// awaitPasses waits until a controller has reconciled n more times.
func (b binderyController) awaitPasses(t *testing.T, controller string, n float64) {
	t.Helper()
	start := b.passes(t, controller)
	eventually(t, func() error {
		if done := b.passes(t, controller) - start; done < n {
			return fmt.Errorf("the %s controller made %v passes, not %v", controller, done, n)
		}
		return nil
	})
}
