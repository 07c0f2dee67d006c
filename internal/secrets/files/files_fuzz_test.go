package files

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// No message quotes the file, whatever surrounds a value.
func FuzzParse(f *testing.F) {
	const secret = "s3cr3tvalue"
	for _, seed := range [][2]string{{"A=", "\n"}, {"a: *", ""}, {"a: !", " b"}, {`a=\u`, ""}, {"A=\"", "\nB=1"}, {"a: {", ": 1, b: [}"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, base := range []string{envFile, propertiesFile, "application.secrets.yaml"} {
			if _, problems := parse(base, []byte(before+secret+after)); strings.Contains(problems.Error(), secret) {
				t.Errorf("%s: %v", base, problems)
			}
		}
	})
}

func FuzzDotenvRoundTrip(f *testing.F) {
	f.Add("pa$$ \"word\" # \\n\r\n")
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) || strings.Contains(value, "\x00") || strings.Contains(value, "ENC[") {
			return
		}
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", `\r`).Replace(value)
		entries, problems := parse(envFile, []byte(`A="`+quoted+"\" # note\r\nB=1"))
		if len(problems) > 0 || len(entries) != 2 || entries[0].value != value {
			t.Errorf("got %+v, %v", entries, problems)
		}
	})
}
