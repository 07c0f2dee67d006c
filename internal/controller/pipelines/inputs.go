package pipelines

import (
	"net/http"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// input is an object, or with no name all those of a resource in a namespace.
type input struct{ resource, namespace, name string }

// inputs remembers what each Pipeline's last run asked the API server for,
// found or not. A Pipeline's spec does not tell: a Kustomization or an issuer
// in the source may name more. A new leader runs every Pipeline, and so learns
// it all again.
type inputs struct {
	mutex sync.Mutex
	read  map[types.NamespacedName]map[input]bool
}

func newInputs() *inputs { return &inputs{read: map[types.NamespacedName]map[input]bool{}} }

func (in *inputs) forget(pipeline types.NamespacedName) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	delete(in.read, pipeline)
}

func (in *inputs) add(pipeline types.NamespacedName, read input) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.read[pipeline] == nil {
		in.read[pipeline] = map[input]bool{}
	}
	in.read[pipeline][read] = true
}

// readers returns the Pipelines that a change to an object concerns.
func (in *inputs) readers(changed input) (requests []reconcile.Request) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for pipeline, read := range in.read {
		// Secrets are listed only to prune them.
		if read[changed] || changed.resource != "secrets" && read[input{changed.resource, changed.namespace, ""}] {
			requests = append(requests, reconcile.Request{NamespacedName: pipeline})
		}
	}
	return requests
}

// recorder notes a read before it is made, so that no change after it is missed.
type recorder struct {
	inputs   *inputs
	pipeline types.NamespacedName
	next     http.RoundTripper
}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	if _, rest, ok := strings.Cut(request.URL.Path, "/namespaces/"); ok && request.Method == http.MethodGet {
		namespace, rest, _ := strings.Cut(rest, "/")
		resource, name, _ := strings.Cut(rest, "/")
		r.inputs.add(r.pipeline, input{resource, namespace, name})
	}
	return r.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the transport, to cancel a request
// or close its connections.
func (r recorder) WrappedRoundTripper() http.RoundTripper { return r.next }
