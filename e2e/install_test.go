//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestInstall(t *testing.T) {
	c := startCluster(t)
	c.startBindery(t, nil)
	if got := c.kubectl(t, "", "explain", "pipeline.spec.allowEmpty"); !strings.Contains(got, "prune") {
		t.Errorf("kubectl explain says:\n%s", got)
	}
}
