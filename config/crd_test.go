package config_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// A default in a spec would give a Binding another digest in a cluster than in Git.
func TestCRDsDescribeEveryFieldAndDefaultNone(t *testing.T) {
	files, err := filepath.Glob("crd/*_*.yaml")
	if len(files) == 0 {
		t.Fatalf("no CRDs: %v", err)
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.UnmarshalStrict(content, &crd); err != nil {
			t.Fatal(err)
		}
		var walk func(path string, schema apiextensionsv1.JSONSchemaProps, ours bool)
		walk = func(path string, schema apiextensionsv1.JSONSchemaProps, ours bool) {
			for name, field := range schema.Properties {
				if field.Description == "" && ours {
					t.Errorf("%s.%s has no description", path, name)
				}
				if field.Default != nil {
					t.Errorf("%s.%s has a default", path, name)
				}
				// What is below these is described by Kubernetes and Flux.
				theirs := []string{"resources", "readinessProbe", "livenessProbe", "startupProbe", "patches", "images"}
				walk(path+"."+name, field, ours && !slices.Contains(theirs, name))
			}
			if schema.Items != nil {
				walk(path+"[]", *schema.Items.Schema, ours)
			}
			if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
				walk(path+".*", *schema.AdditionalProperties.Schema, ours)
			}
		}
		walk(crd.Spec.Names.Kind+".spec", crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"], true)
	}
}
