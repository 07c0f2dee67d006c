package kustomize

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// isReferrer reports whether kustomize looks for names in objects of this kind.
// It keeps its table private, so a test compares this with its source.
func isReferrer(id objectID) bool {
	switch id.kind {
	case "APIService", "ClusterRole", "ClusterRoleBinding", "CronJob", "DaemonSet", "Deployment",
		"HorizontalPodAutoscaler", "Ingress", "Job", "MutatingWebhookConfiguration", "Node", "PersistentVolume",
		"PersistentVolumeClaim", "Pod", "PodTemplate", "ReplicaSet", "ReplicationController", "Role", "RoleBinding",
		"ServiceAccount", "StatefulSet", "StorageClass", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration":
		return true
	}
	return id.kind == "Service" && id.group == "serving.knative.dev"
}

// isReferral reports whether kustomize follows the renaming of objects of this kind.
func isReferral(id objectID) bool {
	switch id.kind {
	case "ClusterRole", "ConfigMap", "Deployment", "IngressClass", "PersistentVolume", "PersistentVolumeClaim",
		"PriorityClass", "ReplicaSet", "ReplicationController", "Role", "Secret", "Service", "ServiceAccount",
		"StatefulSet", "StorageClass", "ValidatingAdmissionPolicy":
		return true
	}
	return false
}

// census finds the objects that may bear on another. To find too many is
// harmless, since kustomize then chooses among them as in the whole build.
type census struct {
	// named holds referrals by former name, under their namespace and under "".
	named map[[2]string][]*record
	// origins holds, by original namespace, an object for each namespace that they are in now.
	origins map[string]map[string]*record
}

// groups returns for each part the parts to build it with, itself included.
func (p *plan) groups(records []*record) [][]int {
	c := census{map[[2]string][]*record{}, map[string]map[string]*record{}}
	holders := map[objectID][]int{}
	for _, r := range records {
		origin := r.original().namespace
		if c.origins[origin] == nil {
			c.origins[origin] = map[string]*record{}
		}
		c.origins[origin][scalar(r.node, "metadata", "namespace")] = r
		if !isReferral(r.id) {
			continue
		}
		for i, id := range r.former {
			holders[id] = append(holders[id], r.part)
			if !slices.ContainsFunc(r.former[:i], func(earlier objectID) bool { return earlier.name == id.name }) {
				for _, key := range [][2]string{{id.name, ""}, {id.name, r.id.namespace}} {
					c.named[key] = append(c.named[key], r)
				}
			}
		}
	}
	needs := make([]map[int]bool, len(p.parts))
	for i := range needs {
		needs[i] = map[int]bool{i: true}
	}
	for _, r := range records {
		if isReferrer(r.id) {
			c.visit(r, r.node, "", needs[r.part])
		}
	}
	for _, u := range p.units {
		// A generator fails if any earlier object of its layer has ever had its ID.
		for _, holder := range holders[u.generatedID()] {
			if p.units[u.in.start].part <= holder && holder < u.part {
				needs[u.part][holder] = true
			}
		}
	}
	groups := make([][]int, len(needs))
	for i := range needs {
		groups[i] = slices.Sorted(maps.Keys(needs[i]))
	}
	return groups
}

func (u unit) generatedID() objectID {
	switch {
	case u.configMap != nil:
		return objectID{"", "v1", "ConfigMap", cmp.Or(u.configMap.Namespace, resid.DefaultNamespace), u.configMap.Name}
	case u.secret != nil:
		return objectID{"", "v1", "Secret", cmp.Or(u.secret.Namespace, resid.DefaultNamespace), u.secret.Name}
	}
	return objectID{}
}

// visit notes the parts that node, found below field in r, may refer to. Any
// value is taken for a name, but for those where no reference ever is.
func (c census) visit(r *record, node *yaml.Node, field string, needs map[int]bool) {
	switch node.Kind {
	case yaml.ScalarNode:
		c.follow(r, node.Value, "", needs)
	case yaml.SequenceNode:
		for _, item := range node.Content {
			c.visit(r, item, field, needs)
		}
	case yaml.MappingNode:
		if namespace := scalar(node, "namespace"); namespace != "" && field != "metadata" {
			// kustomize reads this as an original namespace if any object in sight has it for one.
			if witness := c.witness(r, namespace); witness != nil {
				needs[witness.part] = true
			}
			if field == "subjects" {
				c.follow(r, scalar(node, "name"), namespace, needs)
				return
			}
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			key := node.Content[i].Value
			if key != "(history)" && (field != "metadata" || key == "annotations") {
				c.visit(r, node.Content[i+1], key, needs)
			}
		}
	}
}

// witness returns an object in sight of r whose original namespace is origin.
func (c census) witness(r *record, origin string) (found *record) {
	for _, other := range c.origins[origin] {
		if r.sees(other) && (found == nil || other.part < found.part) {
			found = other
		}
	}
	return found
}

// follow notes the parts with an object that r may mean by name, and by namespace unless that is empty.
func (c census) follow(r *record, name, namespace string, needs map[int]bool) {
	// A field can be fixed for one kind and then for another, so the new names count too.
	for names, i := []string{name}, 0; i < len(names); i++ {
		candidates := c.named[[2]string{names[i], ""}]
		if r.id.namespace != resid.TotallyNotANamespace && r.id.kind != "RoleBinding" {
			candidates = slices.Concat(c.named[[2]string{names[i], r.id.namespace}], c.named[[2]string{names[i], resid.TotallyNotANamespace}])
		}
		for _, other := range r.shortlist(candidates, namespace) {
			needs[other.part] = true
			if !slices.Contains(names, other.id.name) {
				names = append(names, other.id.name)
			}
		}
	}
}

// shortlist returns enough of the candidates for kustomize to choose as among all.
// It takes an object with other prefixes or suffixes than r only if that has no
// rival. So those do not matter beside one that fits, and two stand for any number.
func (r *record) shortlist(candidates []*record, namespace string) (list []*record) {
	type class struct{ group, version, kind, origin, namespace string }
	fits, misfits := map[class]bool{}, map[class][]*record{}
	for _, other := range candidates {
		key := class{other.id.group, other.id.version, other.id.kind, other.original().namespace, other.id.namespace}
		switch {
		case namespace != "" && namespace != key.origin && namespace != key.namespace || !r.sees(other):
		case sameEnding(r.prefixes, other.prefixes) && sameEnding(r.suffixes, other.suffixes):
			fits[key], list = true, append(list, other)
		case len(misfits[key]) < 2:
			misfits[key] = append(misfits[key], other)
		}
	}
	for key, others := range misfits {
		if !fits[key] {
			list = append(list, others...)
		}
	}
	return list
}

func sameEnding(a, b string) bool {
	return a == "," || b == "," || strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// sees is kustomize's SubsetThatCouldBeReferencedByResource.
func (r *record) sees(other *record) bool {
	if r.id.namespace == resid.TotallyNotANamespace || other.id.namespace == resid.TotallyNotANamespace || r.id.namespace == other.id.namespace {
		return true
	}
	subjects := lookup(r.node, "subjects")
	return r.id.kind == "RoleBinding" && subjects != nil && slices.ContainsFunc(subjects.Content, func(subject *yaml.Node) bool {
		namespace := lookup(subject, "namespace")
		return scalar(subject, "kind") == "ServiceAccount" && namespace != nil && namespace.Value == scalar(other.node, "metadata", "namespace")
	})
}
