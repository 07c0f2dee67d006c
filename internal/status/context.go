package status

import (
	"encoding/json"
	"maps"
	"strings"
	"time"

	"cuelang.org/go/cue"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// decodeJSON keeps whole numbers whole. With encoding/json they would become
// floats, which CUE does not accept as int.
func decodeJSON(data []byte, into any) error { return kubejson.Unmarshal(data, into) }

// liveData makes contexts. Each object is converted once, and shared.
type liveData struct {
	cue     *cue.Context
	world   *world
	objects map[int]liveObject
	// spare holds the names in world.Spare under themselves and their last part.
	spare map[string][]string
	// last is the scope most recently converted, as an entity's tasks come together.
	last struct {
		scope  int
		extra  map[string]int
		fields map[string]any
	}
}

type liveObject struct{ content, health cue.Value }

func newLiveData(ctx *cue.Context, w *world) *liveData {
	l := &liveData{cue: ctx, world: w, objects: map[int]liveObject{}, spare: map[string][]string{}}
	for name := range w.Spare {
		l.spare[name] = append(l.spare[name], name)
		if i := strings.LastIndex(name, "/"); i >= 0 {
			l.spare[name[i+1:]] = append(l.spare[name[i+1:]], name)
		}
	}
	return l
}

// context returns the context of a task. Of the spare objects it holds only
// those that the CUE mentions, or its cost would grow with all that is saved.
func (l *liveData) context(t task, mentions ...map[string]bool) cue.Value {
	s, extra := l.world.Scopes[t.Scope], map[string]int{}
	for _, words := range mentions {
		if len(l.spare) == 0 {
			break
		}
		for word := range words {
			for _, name := range l.spare[word] {
				if _, taken := s.Outputs[name]; !taken {
					extra[name] = l.world.Spare[name]
				}
			}
		}
	}
	if l.last.fields == nil || l.last.scope != t.Scope || !maps.Equal(l.last.extra, extra) {
		l.last.scope, l.last.extra, l.last.fields = t.Scope, extra, l.convert(s, extra)
	}
	lookups := map[string][]cue.Value{}
	for key, found := range t.Lookups {
		lookups[key] = []cue.Value{}
		for _, i := range found {
			lookups[key] = append(lookups[key], l.object(i).content)
		}
	}
	fields := maps.Clone(l.last.fields)
	fields["lookups"], fields["now"] = lookups, l.world.Now.Format(time.RFC3339)
	fields["values"], fields["metadata"] = decode(t.Values), decode(t.Metadata)
	return l.cue.Encode(fields)
}

func (l *liveData) convert(s scope, extra map[string]int) map[string]any {
	outputs, health, objects := map[string]cue.Value{}, map[string]cue.Value{}, map[string]cue.Value{}
	for _, names := range []map[string]int{s.Outputs, extra} {
		for name, i := range names {
			if i == absent {
				continue
			}
			outputs[name] = l.object(i).content
			if l.world.Objects[i].Health != nil {
				health[name] = l.object(i).health
			}
		}
	}
	for name, i := range s.Objects {
		objects[name] = l.object(i).content
	}
	return map[string]any{"outputs": l.cue.Encode(outputs), "health": l.cue.Encode(health), "objects": l.cue.Encode(objects)}
}

func (l *liveData) object(i int) liveObject {
	object, ok := l.objects[i]
	if !ok {
		d := l.world.Objects[i]
		object = liveObject{l.cue.Encode(decode(d.JSON)), l.cue.Encode(d.Health)}
		l.objects[i] = object
	}
	return object
}

// decode reads JSON that this package wrote. None is an empty struct.
func decode(data json.RawMessage) any {
	var value any
	if decodeJSON(data, &value) != nil || value == nil {
		return map[string]any{}
	}
	return value
}
