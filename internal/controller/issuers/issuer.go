package issuers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	zerosslapi "github.com/bindery-dev/bindery/config/api/zerossl"
	"github.com/bindery-dev/bindery/internal/certs/zerossl"
	"github.com/bindery-dev/bindery/internal/controller/loop"
)

const (
	// recheckInterval notices a key that was revoked, or an account that was mended.
	recheckInterval = time.Hour
	// callTimeout bounds what one pass may spend on ZeroSSL and DNS.
	callTimeout = 45 * time.Second
)

type (
	issuerWorker        struct{ accounts }
	clusterIssuerWorker struct{ accounts }
)

func setUpIssuers(a accounts) error {
	return errors.Join(
		a.Controller("zerossl-issuer").For(&zerosslapi.Issuer{}, loop.Edited()).
			WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(a.issuersOfSecret)).
			Complete(loop.New[zerosslapi.Issuer](a.Env, issuerWorker{a})),
		a.Controller("zerossl-clusterissuer").For(&zerosslapi.ClusterIssuer{}, loop.Edited()).
			WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(a.clusterIssuersOfSecret)).
			Complete(loop.New[zerosslapi.ClusterIssuer](a.Env, clusterIssuerWorker{a})),
	)
}

func (w issuerWorker) Work(ctx context.Context, o *zerosslapi.Issuer, _ *loop.Pass) (loop.Outcome, error) {
	return w.check(ctx, (*issuer)(o))
}

func (w clusterIssuerWorker) Work(ctx context.Context, o *zerosslapi.ClusterIssuer, _ *loop.Pass) (loop.Outcome, error) {
	return w.check(ctx, (*issuer)(o))
}

func (a accounts) check(ctx context.Context, i *issuer) (loop.Outcome, error) {
	if !a.certManager {
		return loop.Outcome{}, loop.Stall("CertManagerMissing", errors.New("the cluster lacks cert-manager's CRDs; install cert-manager, then restart Bindery's controller"))
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	account, err := a.open(ctx, i)
	if err != nil {
		return loop.Outcome{}, err
	}
	if err = account.TryKey(ctx); zerossl.Refused(err) {
		err = loop.Stall("KeyRefused", err)
	}
	return loop.Outcome{Message: "ZeroSSL accepts the API key", After: recheckInterval}, err
}

func (a accounts) issuersOfSecret(ctx context.Context, secret client.Object) (requests []ctrl.Request) {
	var list zerosslapi.IssuerList
	a.list(ctx, &list, client.InNamespace(secret.GetNamespace()))
	for _, i := range list.Items {
		if namesSecret(i.Spec, secret.GetName()) {
			requests = append(requests, requestFor(&i))
		}
	}
	return requests
}

func (a accounts) clusterIssuersOfSecret(ctx context.Context, secret client.Object) (requests []ctrl.Request) {
	if secret.GetNamespace() != a.clusterNamespace {
		return nil
	}
	var list zerosslapi.ClusterIssuerList
	a.list(ctx, &list)
	for _, i := range list.Items {
		if namesSecret(i.Spec, secret.GetName()) {
			requests = append(requests, requestFor(&i))
		}
	}
	return requests
}

func namesSecret(spec zerosslapi.IssuerSpec, name string) bool {
	return spec.APIKeySecretRef.Name == name || slices.ContainsFunc(spec.Solvers, func(s zerosslapi.Solver) bool {
		route53 := cmp.Or(s.DNS01, &zerosslapi.DNS01{}).Route53
		return route53 != nil && route53.SecretAccessKeySecretRef != nil && route53.SecretAccessKeySecretRef.Name == name
	})
}

// list reads the cache for a watch, which has no way to return an error.
func (a accounts) list(ctx context.Context, into client.ObjectList, options ...client.ListOption) {
	if err := a.GetClient().List(ctx, into, options...); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "cannot list what depends on a changed object")
	}
}

func requestFor(o client.Object) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKeyFromObject(o)}
}
