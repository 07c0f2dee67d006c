package leak

import (
	"encoding/base64"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// wrappedLine is the least length of a line of base64 that goes on in the next.
const wrappedLine = 60

// decodeBase64 decodes text if all of it is base64, wrapped or not, padded or not.
func decodeBase64(text string) (string, bool) {
	if strings.Contains(text, "\n") {
		text = withoutSpace(text)
	}
	decoded, err := base64.RawStdEncoding.Strict().DecodeString(strings.TrimRight(text, "="))
	return string(decoded), err == nil && len(decoded) > 0
}

// base64Runs yields each stretch of text that could be base64, with its padding.
func base64Runs(text string) iter.Seq[span] {
	inAlphabet := func(c byte) bool {
		return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '+' || c == '/'
	}
	return func(yield func(span) bool) {
		for start := 0; start < len(text); start++ {
			end := start
			for line := start; line < len(text) && inAlphabet(text[line]); {
				for end = line; end < len(text) && inAlphabet(text[end]); {
					end++
				}
				next := len(text) - len(strings.TrimLeft(text[end:], " \r\n"))
				if end-line < wrappedLine || !strings.Contains(text[end:next], "\n") {
					break
				}
				line = next
			}
			for end > start && end < len(text) && text[end] == '=' {
				end++
			}
			if end-start >= 4 && !yield(span{start, end}) {
				return
			}
			start = max(start, end-1)
		}
	}
}

// scalars returns the keys and values of text, if it is YAML or JSON. Numbers
// and booleans come as written and as a build may rewrite them.
func scalars(text string) []string {
	if !strings.ContainsAny(text, ":\"'\n") {
		return nil
	}
	var found []string
	var walk func(node *yaml.Node)
	walk = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode {
			found = append(found, node.Value)
			var value any
			if node.Tag != yaml.NodeTagString && node.Decode(&value) == nil && value != nil {
				found = append(found, fmt.Sprint(value))
			}
		}
		for _, child := range node.Content {
			walk(child)
		}
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return found
		}
		walk(&document)
	}
}

// view is a message with some of its escapes undone.
type view struct {
	text string
	// origin has the offset in the message of each byte of text, and of its end.
	origin []int
}

func newView(message string) view {
	origin := make([]int, len(message)+1)
	for i := range origin {
		origin[i] = i
	}
	return view{message, origin}
}

// unescape undoes one layer of Go, JSON, YAML and URL escapes, and reports whether there was one.
func (v view) unescape() (view, bool) {
	var text []byte
	var origin []int
	for i := 0; i < len(v.text); {
		meaning, size := firstEscape(v.text[i:])
		text = append(text, meaning...)
		for range len(meaning) {
			origin = append(origin, v.origin[i])
		}
		i += size
	}
	return view{string(text), append(origin, v.origin[len(v.text)])}, len(text) < len(v.text)
}

// firstEscape returns the meaning and length of the escape, or else the byte, that text begins with.
func firstEscape(text string) (string, int) {
	switch {
	case strings.HasPrefix(text, "''"):
		return "'", 2
	case text[0] == '%' && len(text) >= 3:
		if b, err := strconv.ParseUint(text[1:3], 16, 8); err == nil {
			return string([]byte{byte(b)}), 3
		}
	case text[0] == '\\':
		r, multibyte, rest, err := strconv.UnquoteChar(text, '"')
		if err == nil && multibyte {
			return string(r), len(text) - len(rest)
		}
		if err == nil {
			return string([]byte{byte(r)}), len(text) - len(rest)
		}
	}
	return text[:1], 1
}
