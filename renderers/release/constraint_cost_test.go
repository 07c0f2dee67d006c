package release

import (
	"fmt"
	"strings"
	"testing"
)

func TestRulesThatCouldRunAway(t *testing.T) {
	doubling := `_a0: "x"` + "\n"
	for i := range 40 {
		doubling += fmt.Sprintf("_a%d: _a%d + _a%[2]d\n", i+1, i)
	}
	wide := "[" + strings.Repeat("1,", 500) + "]"
	const grows, function = "could grow past the limit", "a function that constraints may not use"
	for _, c := range [][2]string{
		{"import \"list\"\n_a: list.Range(0, 1e9, 1)", function},
		{"import s \"strings\"\nname: s.Repeat(\"x\", 1000000000)", function},
		{"import \"strings\"\n_f: strings.Repeat\nname: _f(\"x\", 1000000000)", function},
		{"import \"strings\"\nlet len = strings.Repeat\nname: len(\"x\", 1000000000)", function},
		{`_a: or([for k, _ in pod {(k): 1}])`, "only a list of plain values"},
		{`name: "x" * 1000000000`, grows},
		{`name: "x" * 1000 * 1000 * 1000`, grows},
		{`name: "x" * 1G`, grows},
		{`if name * replicas == "" {}`, "one side of *"},
		{doubling, grows},
		{"if {" + doubling + `}._a40 == "" {}`, grows},
		{"[{" + doubling + `}._a40]: _`, grows},
		{strings.Repeat("pod: {a: 1} | {b: 1}\n", 30), grows},
		{`for k, _ in containers {pod: {(k): 1} | {"\(k)b": 1}}`, "may join only plain values"},
		{"_l: [1, 2, ...]\nfor a in _l {}", "must go over a field"},
		{"_l: [pod, pod]\nfor a in _l {}", "must go over a field"},
		{"for a in [1, 2] for b in pod {}", "an inner one"},
		{"_l: " + wide + "\nfor a in _l for b in _l {}", grows},
		{"import \"strings\"\nname: strings.Join([\"a\", \"b\"], project)", "only a list of plain values"},
		{`replicas: <=4*1024*1024`, "in parentheses"},
		{"for a in containers for b in containers {}", "an inner one"},
		{"for a in pod for b in a for c in b for d in c {}", "nest deeper"},
		{"pod: a: " + wide + "\npod: b: [for x in pod.a {" + wide + "}]", grows},
		{"pod: b: [for x in containers {containers}]", "copy only"},
		{`_n: [N=string]: _n["\(N)x"]`, "computed index"},
		{strings.Repeat(" ", 5000), "longer than the limit"},

		{`kind: "Service" | "WebApplication" | *"API"`, ""},
		{`containers: [_]: image: =~"^a/" | =~"^b/"`, ""},
		{`containers: [_]: resources: {requests: _, limits: memory: <=(2*requests.memory) & <=(512*1024*1024)}`, ""},
		{`for n, c in containers if c.env != _|_ for e in c.env if e.name == "DEBUG" && isProduction {containers: (n): image: "none"}`, ""},
		{"let policy = \"Always\"\nfor n, _ in containers {containers: \"\\(n)\": imagePullPolicy: policy}", ""},
		{"import \"strings\"\nfor c in containers if !strings.HasPrefix(c.image, \"ghcr.io/\\(project)/\") {name: error(\"wrong registry\")}", ""},
		{"#Small: {cpu: <=2}\ncontainers: [_]: resources: {limits: #Small, requests: #Small}\npod: serviceAccountName: component", ""},
	} {
		_, err := new(rules).compile(c[0])
		if got := fmt.Sprint(err); c[1] == "" && err != nil || !strings.Contains(got, c[1]) {
			t.Errorf("%.100s: got %s, want %q", c[0], got, c[1])
		}
	}
}

func TestRulesWithListsAndTablesOfTheirOwn(t *testing.T) {
	for rule, want := range map[string]string{
		`for l in ["team", "tier"] {objects: Deployment: [_]: labels: (l): string}`:          "labels.tier must be set",
		`_need: ["team"], for l in _need {objects: Deployment: [_]: labels: (l): string}`:    "",
		`for k, all in objects for n, _ in all {objects: (k): (n): labels: team: project}`:   "",
		`for k, all in objects for n, _ in all {objects: (k): (n): labels: team: component}`: "conflicting values",
		`_most: {staging: 2, production: 10}, replicas: <=_most[environment]`:                "out of bound <=2",
		`_most: {staging: 3, production: 10}, replicas: <=_most[environment]`:                "",
		`let known = ["shop", "bank"], project: or(known)`:                                   "",
		`project: or(["bank", "post"])`:                                                      "conflicting values",
		"import \"strings\"\n" + `project: =~"^(\(strings.Join(["bank", "post"], "|")))$"`:   "out of bound",
		"import \"regexp\"\n" + `project: =~regexp.QuoteMeta("s.op")`:                        "out of bound",
	} {
		var r rules
		if _, err := r.compile(rule); err != nil {
			t.Errorf("%s: %v", rule, err)
			continue
		}
		got := r.violation(rule, &facts{Project: "shop", Component: "cart", Environment: "staging", Replicas: new(int32(3)),
			Objects: map[string]map[string]any{"Deployment": {"cart": map[string]any{"labels": map[string]any{"team": "shop"}}}}})
		if want == "" && got != "" || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}
