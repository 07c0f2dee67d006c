package status

import (
	"encoding/json"
	"fmt"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	cueerrors "cuelang.org/go/cue/errors"
	cuejson "cuelang.org/go/encoding/json"

	"github.com/bindery-dev/bindery/internal/health"
)

// fields computes an entity's own fields. The results of its probes are filled
// in as data, so their logic does not run again.
func (w *worker) fields(t task) result {
	e := w.entities[t.Entity]
	r := w.readFields(e.status.Unify(w.cue.BuildExpr(w.statusFill(t), cue.Scope(w.contexts(t, false)))))
	if r.Fault == nil || len(t.Fields.Children) == 0 {
		return r
	}
	// What is missing may be a child's. This costs a copy of the whole entity.
	statusAt, _, _ := layout(e.kind)
	return w.readFields(at(e.value.Unify(w.cue.BuildExpr(w.entityFill(t, ""), cue.Scope(w.contexts(t, true)))), statusAt))
}

// contexts holds the context of t, and perhaps of those below it, by contextName.
func (w *worker) contexts(t task, deep bool) cue.Value {
	all := map[string]cue.Value{}
	for queue := []task{t}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; next.Fields.Live {
			all[contextName(next)] = w.live.context(next, w.mentions)
		}
		for _, child := range queue[0].Fields.Children {
			if deep {
				queue = append(queue, child.Task)
			}
		}
	}
	return w.cue.Encode(all)
}

func contextName(t task) string { return fmt.Sprint("context", t.Entity) }

// statusFill returns what the evaluator knows of an entity's status.
func (w *worker) statusFill(t task) *ast.StructLit {
	probes := map[string]map[string]result{}
	for name, r := range t.Fields.Probes {
		probes[name] = map[string]result{"result": r}
	}
	fill := ast.NewStruct(ast.NewIdent("#probes"), expression(probes))
	if t.Fields.Live {
		fill.Elts = append(fill.Elts, &ast.Field{Label: ast.NewIdent("context"), Value: ast.NewIdent(contextName(t))})
	}
	return fill
}

// entityFill is statusFill for an entity and all below it, with their phases.
func (w *worker) entityFill(t task, phase health.Phase) *ast.StructLit {
	e := w.entities[t.Entity]
	statusAt, childrenAt, _ := layout(e.kind)
	status := w.statusFill(t)
	if phase != "" && !at(e.status, cue.Str("phase")).Exists() {
		status.Elts = append(status.Elts, &ast.Field{Label: ast.NewIdent("phase"), Value: ast.NewString(string(phase))})
	}
	fill := ast.NewStruct(ast.NewIdent(statusAt.String()), status)
	for _, child := range t.Fields.Children {
		value := ast.NewStruct(ast.NewString(child.Key), w.entityFill(child.Task, child.Phase))
		fill.Elts = append(fill.Elts, &ast.Field{Label: ast.NewIdent(childrenAt.String()), Value: value})
	}
	return fill
}

// readFields returns the fields of a #Status that can be computed, and a
// fault for the others.
func (w *worker) readFields(status cue.Value) result {
	var r result
	var faults cueerrors.Error
	note := func(err error) {
		if err != nil {
			faults = cueerrors.Append(faults, cueerrors.Promote(err, ""))
		}
	}
	read := func(v cue.Value, into any) bool {
		if !v.Exists() {
			return false
		}
		err := v.Validate(cue.Concrete(true))
		if err == nil {
			err = unmarshal(v, into)
		}
		note(err)
		return err == nil
	}
	read(at(status, cue.Str("valid")), &r.Valid)
	read(at(status, cue.Str("phase")), &r.Phase)
	read(at(status, cue.Str("message")), &r.Message)
	read(at(status, cue.Str("conditions")), &r.Conditions)
	all := at(status, cue.Str("details"))
	// With definitions, CUE lists the fields even if one of them fails.
	for selector, v := range fieldsOf(all, cue.Definitions(true)) {
		var data json.RawMessage
		if selector.IsString() && read(v, &data) {
			if r.Details == nil {
				r.Details = details{}
			}
			r.Details[selector.Unquoted()] = decode(data)
		}
	}
	// A comprehension that cannot be decided belongs to no one field.
	if faults == nil && all.Exists() {
		note(all.Err())
	}
	if faults == nil {
		note(status.Err())
	}
	if faults != nil {
		r.Fault = w.fault(faults)
	}
	return r
}

// expression returns results as CUE.
func expression(results any) ast.Expr {
	data, err := json.Marshal(results)
	if err != nil {
		panic(err)
	}
	expr, err := cuejson.Extract("", data)
	if err != nil {
		panic(err)
	}
	return expr
}
