package kustomize

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
)

// grower writes a random tree. Names and namespaces come from small sets, so
// that objects in different folders clash and refer to each other.
type grower struct {
	*rand.Rand
	files map[string]string
	// folders are finished kustomizations, which a later one may include again.
	folders []string
	// kinds and features are the few that this tree has, so that they meet often.
	kinds, features []string
	names, serial   int
}

func growTree(seed uint64) map[string]string {
	g := &grower{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
	g.names = 3 + g.IntN(10)
	g.kinds = strings.Fields(g.pick(
		"Workload Service ConfigMap", "ConfigMap Secret Deployment", "ConfigMap Deployment", "ServiceAccount RoleBinding",
		"ServiceAccount ClusterRoleBinding ClusterRole", "ConfigMap Secret ClusterRole", "Service Webhook Workload",
		"Namespace Workload Deployment ServiceAccount", "ClusterRole RoleBinding", "ConfigMap Workload"))
	for range g.IntN(4) {
		g.features = append(g.features, g.pick("namespace", "namespace", "prefix", "prefix", "suffix", "generator", "generator",
			"labels", "images", "patch", "json", "component"))
	}
	if g.IntN(2) == 0 {
		g.features = append(g.features, g.pick("rename", "delete", "untargeted", "replicas", "merge", "replacement", "vars",
			"configurations", "sort", "buildMetadata", "local", "list", "adding", "plugin", "faulty", "forged", "rekind", "deprecated", "number"))
	}
	g.folder("top", 0)
	return g.files
}

func (g *grower) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *grower) uses(feature string) bool {
	for _, f := range g.features {
		if f == feature && g.IntN(2) == 0 {
			return true
		}
	}
	return false
}

func (g *grower) name() string {
	if g.uses("number") {
		return "1.10"
	}
	return g.pick("", "", "", "", "", "", "", "p-") + fmt.Sprint("n", g.IntN(g.names))
}

func (g *grower) namespace() string { return g.pick("default", "a", "b", "c") }

func (g *grower) unique(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

func (g *grower) object() string {
	kind, version, name := g.pick(g.kinds...), "v1", g.name()
	var body string
	switch kind {
	case "Workload":
		version, body = "openchoreo.dev/v1alpha1", "spec:\n  base: &base {image: app}\n  main:\n    <<: *base\n    port: 0x50"
	case "ConfigMap", "Secret":
		body = "data:\n  text: |\n    " + g.unique("v")
	case "Deployment":
		version = "apps/v1"
		body = fmt.Sprintf("spec:\n  template:\n    spec:\n      serviceAccountName: %s\n      containers:\n      - name: main\n        image: app\n"+
			"        args: [$(VAR)]\n        envFrom:\n        - configMapRef: {name: %s}\n        - secretRef: {name: '%s'}", g.name(), g.name(), g.name())
	case "RoleBinding", "ClusterRoleBinding":
		version = "rbac.authorization.k8s.io/v1"
		body = fmt.Sprintf("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}\nsubjects:\n- kind: ServiceAccount\n  name: %s # who\n  %s",
			g.name(), g.name(), g.pick("", "namespace: "+g.namespace(), "namespace: "+g.namespace()))
	case "ClusterRole":
		version, body = "rbac.authorization.k8s.io/v1", fmt.Sprintf("rules:\n- resourceNames: [%s, %s]", g.name(), g.name())
	case "Webhook":
		kind, version = "ValidatingWebhookConfiguration", "admissionregistration.k8s.io/v1"
		body = fmt.Sprintf("webhooks:\n- clientConfig:\n    service: {name: %s, namespace: %s}", g.name(), g.namespace())
	}
	if g.IntN(5) < 2 || strings.Contains(body, "name: ") {
		name = g.unique("u")
	}
	metadata := fmt.Sprintf("  name: %q\n", name)
	if g.IntN(3) == 0 {
		metadata += "  namespace: " + g.namespace() + "\n"
	}
	switch {
	case g.uses("local"):
		metadata += "  annotations: {config.kubernetes.io/local-config: 'true'}\n"
	case g.uses("forged"):
		metadata += "  annotations: {internal.config.kubernetes.io/needsHashSuffix: enabled}\n"
	case g.IntN(4) == 0:
		metadata += g.pick("  annotations: {z: 1, a: 'b'}\n", "  annotations: {}\n", "  annotations: {config.kubernetes.io/origin: 'path: x'}\n") + "  labels: {tier: web}\n"
	}
	object := fmt.Sprintf("# %s\napiVersion: %s\nkind: %s\nmetadata:\n%s%s\n", name, version, kind, metadata, body)
	switch {
	case g.uses("list"):
		return "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(object, "\n", "\n  ") + "\n"
	case g.IntN(6) == 0 && g.uses("faulty"):
		return g.pick(object+"a: [\n", "kind: Service\n", object+"more: [a, null]\n",
			"{apiVersion: v1, kind: Pod, metadata: {name: "+name+"}, spec: {volumes: none}}\n")
	}
	return object
}

func (g *grower) file(dir string) string {
	name, content := g.unique("f")+".yaml", g.object()
	for g.IntN(3) == 0 {
		content += g.pick("---\n", "---\n", "--- # next\n", "---\n---\n", "---\n# nothing\n---\n") + g.object()
	}
	if g.IntN(8) == 0 {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	g.files[path.Join(dir, name)] = content
	return name
}

func (g *grower) folder(dir string, depth int) {
	var resources []string
	for range 1 + g.IntN(3) + max(1-depth, 0) {
		switch n := g.IntN(12); {
		case n == 0 && len(g.folders) > 0 && (g.uses("prefix") || g.uses("namespace") || g.uses("faulty")):
			resources = append(resources, strings.Repeat("../", depth+1)+g.pick(g.folders...))
		case n < 9-4*depth:
			sub := g.unique("d")
			g.folder(path.Join(dir, sub), depth+1)
			resources = append(resources, g.pick(sub, "./"+sub, sub+"/"))
		default:
			resources = append(resources, g.file(dir))
		}
	}
	if g.IntN(6) == 0 && g.uses("faulty") {
		resources = append(resources, "missing.yaml")
	}
	g.files[path.Join(dir, "kustomization.yaml")] = "resources: [" + strings.Join(resources, ", ") + "]\n" + g.fields(dir, true)
	g.folders = append(g.folders, dir)
}

// fields returns the rest of a kustomization.
func (g *grower) fields(dir string, components bool) string {
	var text, patches, added []string
	add := func(feature, format string, args ...any) {
		if g.uses(feature) {
			text = append(text, fmt.Sprintf(format, args...))
		}
	}
	patch := func(feature, target, body, more string) {
		if g.uses(feature) {
			patches = append(patches, fmt.Sprintf("{%s patch: %q %s}", target, body, more))
		}
	}
	target := func() string {
		return "target: {" + g.pick("name: '"+g.name()+"'", "kind: "+g.pick(g.kinds...), "labelSelector: tier=web", "namespace: "+g.namespace()) + "},"
	}
	add("namespace", "namespace: %s", g.pick(g.namespace(), g.namespace(), g.unique("ns")))
	add("prefix", "namePrefix: %s-", g.pick("p", "q", g.unique("p")))
	add("suffix", "nameSuffix: -%s", g.pick("s", g.unique("s")))
	add("labels", "labels: [{pairs: {tier: web}, includeSelectors: true}]\ncommonAnnotations: {by: %s}", g.unique("l"))
	add("images", "images: [{name: app, newTag: %s}]", g.unique("t"))
	add("replicas", "replicas: [{name: %s, count: 3}]", g.pick("u2", "u3", "u4", "u5"))
	add("sort", "sortOptions: {order: %s}", g.pick("legacy", "fifo"))
	add("buildMetadata", "buildMetadata: [%s]", g.pick("originAnnotations", "transformerAnnotations", "managedByLabel"))
	add("replacement", "replacements: [{source: {kind: ConfigMap, name: %s}, targets: [{select: {name: %s}, fieldPaths: [metadata.name]}]}]", g.name(), g.name())
	add("plugin", "transformers: ['{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: x}, prefix: p-, fieldSpecs: [{kind: %s, path: metadata/name}]}']", g.pick(g.kinds...))
	add("configurations", "configurations: [fields.yaml]")
	g.files[path.Join(dir, "fields.yaml")] = "namePrefix: [{path: data/text}]\nnamespace: [{path: home, create: true}]\n"
	if g.uses("vars") {
		name := g.unique("v")
		text = append(text, fmt.Sprintf("vars: [{name: VAR, objref: {apiVersion: v1, kind: Secret, name: %s}}]\nsecretGenerator: [{name: %[1]s}]", name))
	} else if components && (g.uses("generator") || g.uses("merge")) {
		behavior := "create"
		if g.uses("merge") {
			behavior = g.pick("merge", "replace")
		}
		text = append(text, fmt.Sprintf("%s: [{name: %q, namespace: %q, behavior: %s, literals: [k=%s]}]", g.pick("configMapGenerator", "configMapGenerator", "secretGenerator"),
			g.name(), g.pick("", "", g.namespace()), behavior, g.unique("v")))
	}
	head := func(name string) string { return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, " }
	patch("patch", target(), head("any")+"patched: "+g.unique("p")+"}", "")
	patch("json", target(), `[{"op": "add", "path": "/added", "value": 1}]`, "")
	patch("rename", target(), `[{"op": "add", "path": "/metadata/`+g.pick("name", "namespace")+`", "value": "`+g.name()+`"}]`, "")
	patch("rename", target(), head(g.name())+"}", ", options: {allowNameChange: true}")
	patch("rekind", target(), `[{"op": "replace", "path": "/kind", "value": "`+g.pick("Other", "ConfigMap")+`"}]`, "")
	patch("delete", target(), head("any")+"$patch: delete}", "")
	patch("untargeted", "", head(g.name())+g.pick("patched: "+g.unique("p"), "patched: "+g.unique("p"), "$patch: delete")+"}", "")
	if len(patches) > 0 {
		text = append(text, "patches: ["+strings.Join(patches, ", ")+"]")
	}
	add("deprecated", "commonLabels: {old: style}\npatchesJson6902: [{target: {name: %q}, patch: '- {op: add, path: /old, value: 1}'}]", g.name())
	for _, feature := range []string{"component", "adding"} {
		if components && g.uses(feature) {
			name := g.unique("c")
			content := "kind: Component\nlabels: [{pairs: {with: " + name + "}}]\n"
			if feature == "adding" {
				content += "resources: [" + g.file(path.Join(dir, name)) + "]\n"
			}
			if fields := g.fields(path.Join(dir, name), false); !strings.Contains(fields, "labels:") {
				content += fields
			}
			g.files[path.Join(dir, name, "kustomization.yaml")] = content
			added = append(added, name)
		}
	}
	if len(added) > 0 {
		text = append(text, "components: ["+strings.Join(added, ", ")+"]")
	}
	return strings.Join(text, "\n") + "\n"
}
