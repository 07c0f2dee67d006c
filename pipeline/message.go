package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var bindingFile = regexp.MustCompile(`(?:^|/)environments/([^/]+)/bindings/[^/]+/([^/]+)/[a-z]+binding-([^/]+)\.yaml$`)

// message says what a commit does to the Bindings of each environment.
func message(subject string, files []FileChange) string {
	const maxListed = 50
	lines := map[string][]string{}
	var names, actions []string
	for _, file := range files {
		if match := bindingFile.FindStringSubmatch(file.Path); match != nil {
			lines[match[1]] = append(lines[match[1]], fmt.Sprintf("  %s %s/%s", file.Action, match[2], match[3]))
			names, actions = append(names, match[3]), append(actions, file.Action)
		}
	}
	environments := slices.Sorted(maps.Keys(lines))
	if len(names) == 0 {
		return cmp.Or(subject, "Refresh "+plural(len(files), "files"))
	}
	if subject == "" {
		verb := "Update"
		if actions = slices.Compact(actions); len(actions) == 1 {
			verb = map[string]string{"added": "Bind", "changed": "Update", "removed": "Remove"}[actions[0]]
		}
		subject = fmt.Sprintf("%s %s in %s", verb, listed(names), strings.Join(environments, ", "))
	}
	var body []string
	for _, environment := range environments {
		changes := lines[environment]
		body = append(append(body, environment+":"), changes[:min(len(changes), maxListed)]...)
		if len(changes) > maxListed {
			body = append(body, fmt.Sprintf("  and %d more", len(changes)-maxListed))
		}
	}
	return subject + "\n\n" + strings.Join(body, "\n")
}

// listed names a few Bindings in a subject line, and counts many.
func listed(names []string) string {
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	if text := strings.Join(distinct, ", "); len(text) <= 40 || len(distinct) == 1 {
		return text
	}
	return plural(len(names), "Bindings")
}
