package files

import (
	"fmt"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/magiconair/properties"
	"golang.org/x/text/encoding/charmap"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/internal/secrets"
)

const propertiesKey = "properties"

// surrogatePair also matches an escaped backslash, so that it begins no pair.
var surrogatePair = regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

// parseProperties returns a Java properties file as one JSON object of strings.
func parseProperties(text string) (string, api.Problems) {
	if !utf8.ValidString(text) {
		text, _ = charmap.ISO8859_1.NewDecoder().String(text) // Java's older encoding, in which every byte is valid.
	}
	// The library decodes each half of a pair alone, which loses the character.
	text = surrogatePair.ReplaceAllStringFunc(text, func(match string) string {
		var high, low rune
		if _, err := fmt.Sscanf(match, `\u%x\u%x`, &high, &low); err != nil {
			return match
		}
		return string(utf16.DecodeRune(high, low))
	})
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes([]byte(text))
	if err != nil {
		// The rest of the library's error can quote the file.
		problem := api.Problem{Message: `invalid properties; give each value a key, and write a backslash as \\`}
		_, _ = fmt.Sscanf(err.Error(), "properties: Line %d:", &problem.Line)
		return "", api.Problems{problem}
	}
	fields := map[string][]byte{}
	for key, value := range loaded.Map() {
		fields[key] = []byte(value)
	}
	return string(secrets.JSON(fields).Data), nil
}
