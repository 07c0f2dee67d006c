package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bindery-dev/bindery/config/api/bindery"
	"github.com/bindery-dev/bindery/gitops"
	"github.com/bindery-dev/bindery/internal/catalog"
)

// PromoteRequest says what to promote. Give Components, a Project, All, or
// Prune by itself to carry only removals.
type PromoteRequest struct {
	Components []string
	Selector
	All bool
	// From and To are the ends of an edge of each project's DeploymentPipeline.
	From, To string
	// Prune removes from To what is gone from From and from the entry environment.
	Prune bool
	// ApprovedBy is recorded in the commit. Nothing checks who it names.
	ApprovedBy string
	// Force promotes a snapshot that has been rolled back. It opens no gate.
	Force bool
	// RequireHealthy refuses a Binding unless that very snapshot is live and
	// healthy in From, as requireHealthy on the edge does.
	RequireHealthy bool
	// Live reads what runs in From. The default is the cluster of the Options.
	Live Lister
	// ProbeCommand runs the probes of Classes and Claims in a child process. It
	// is the bindery executable and "probe-worker".
	ProbeCommand []string
}

// Promote copies committed Bindings to the next environment, in one commit for
// each output. It needs neither the source nor a key.
func Promote(ctx context.Context, p *bindery.Pipeline, opts Options, request PromoteRequest) (*Report, error) {
	return carryOut(ctx, p, opts, "promote", func(r *runner, s *stored) (move, error) {
		platform, _ := catalog.New(s.platformObjects())
		promotion := &promotion{request, r, s, platform}
		m, err := promotion.choose()
		if err != nil {
			return m, err
		}
		return m, promotion.checkHealth(ctx, m)
	})
}

type promotion struct {
	PromoteRequest
	r        *runner
	stored   *stored
	platform *catalog.Catalog
}

func (p *promotion) choose() (move, error) {
	m := move{environment: p.To, key: p.key()}
	copies := p.All || len(p.Components) > 0 || p.Project != ""
	switch {
	case p.All && (len(p.Components) > 0 || p.Project != ""):
		return m, p.r.invalid("", "--all takes no components and no --project")
	case !copies && !p.Prune:
		return m, p.r.invalid("", "say what to promote: components, --project or --all")
	}
	versions := map[catalog.ID]map[string]catalog.Binding{}
	for _, b := range p.stored.bindings {
		versions[b.ID()] = catalog.Merged(versions[b.ID()], map[string]catalog.Binding{b.Environment: b.Binding})
	}
	selected, retired := p.splitRetired(p.selected())
	m.remove = retired
	for _, b := range p.onEdge(selected) {
		_, inFrom := versions[b.ID()][p.From]
		_, inEntry := versions[b.ID()][p.entryOf(b)]
		current, inTo := versions[b.ID()][p.To]
		switch {
		case b.Environment == p.From && copies && (!inTo || current.Digest() != b.Digest()):
			promoted := b.In(p.To)
			promoted.ReleaseState, promoted.RolledBack = current.ReleaseState, stillRolledBack(current.RolledBack, b)
			m.put = append(m.put, promoted)
		case b.Environment == p.To && !inFrom && !inEntry && p.Prune:
			m.remove = append(m.remove, b)
		case b.Environment == p.To && !inFrom && !inEntry && len(p.Components) > 0:
			_ = p.r.invalid("", "%s is gone from %s; add --prune to remove it from %s too", b.Name(), p.From, p.To)
		case b.Environment == p.To && !inFrom && len(p.Components) > 0:
			_ = p.r.invalid("", "%s is not bound in %s; promote it there first", b.Name(), p.From)
		case b.Environment == p.To && inFrom && !inEntry && p.Prune:
			p.r.problems.Warnf(b.Ref(), "", "is not pruned, since %s still has it; prune it there first", p.From)
		}
	}
	if err := p.r.verdict(); err != nil {
		return m, err
	}
	m.subject = fmt.Sprintf("Promote %s from %s to %s", namesOf(slices.Concat(m.put, m.remove)), p.From, p.To)
	if len(m.put) == 0 {
		m.subject = fmt.Sprintf("Remove %s from %s", namesOf(m.remove), p.To)
	}
	m.trailers = []gitops.Trailer{{Key: "Bindery-Promoted-From", Value: p.From}, {Key: "Bindery-Promoted-To", Value: p.To}}
	if strings.TrimSpace(p.ApprovedBy) != "" {
		m.trailers = append(m.trailers, gitops.Trailer{Key: "Approved-by", Value: p.ApprovedBy})
	} else if err := p.checkApproval(m); err != nil {
		return m, err
	}
	return m, p.checkRollbacks(m, versions)
}

// selected returns the chosen Bindings at both ends of the edge.
func (p *promotion) selected() []storedBinding {
	among := slices.DeleteFunc(slices.Clone(p.stored.bindings), func(b storedBinding) bool {
		return b.Environment != p.From && b.Environment != p.To || !p.matches(b.Binding)
	})
	if len(p.Components) == 0 {
		if len(among) == 0 && (!p.Prune || p.Selector != Selector{} && !slices.ContainsFunc(p.stored.bindings, func(b storedBinding) bool { return p.matches(b.Binding) })) {
			_ = p.r.invalid("", "nothing that matches is bound in %s; check the names, and that it has been run or promoted there", p.From)
		}
		return among
	}
	var picked []storedBinding
	for _, name := range p.Components {
		for _, b := range p.r.pick(among, name, p.From) {
			if !slices.ContainsFunc(picked, func(other storedBinding) bool { return other.Ref() == b.Ref() }) {
				picked = append(picked, b)
			}
		}
	}
	return picked
}

// splitRetired takes out the projects whose pipelines have dropped To. No edge
// leads there, and all that is left to do is to prune it.
func (p *promotion) splitRetired(bindings []storedBinding) (others []storedBinding, retired []catalog.Binding) {
	projects := map[string]bool{}
	for _, b := range bindings {
		graph, placed := p.platform.PromotionOf(b.Organization, b.Owner.ProjectName)
		if p.Prune && placed && b.Environment == p.To && !slices.Contains(graph.Environments(), p.To) {
			retired, projects[projectOf(b.Binding)] = append(retired, b.Binding), true
		}
	}
	return slices.DeleteFunc(bindings, func(b storedBinding) bool { return projects[projectOf(b.Binding)] }), retired
}

// onEdge drops the Bindings of projects without the edge. With All that is a
// warning, as long as some project has it.
func (p *promotion) onEdge(bindings []storedBinding) []catalog.Binding {
	var on []catalog.Binding
	known := len(p.r.problems)
	for _, b := range bindings {
		graph, placed := p.platform.PromotionOf(b.Organization, b.Owner.ProjectName)
		if !placed {
			_ = p.r.invalid("", "the outputs lack the Project or DeploymentPipeline of %s; run bindery run first", projectOf(b.Binding))
		} else if _, ok := graph.Targets(p.From)[p.To]; ok {
			on = append(on, b.Binding)
		} else {
			_ = p.r.invalid("", "project %s has no promotion path from %s to %s; from %s it leads to: %s", b.Owner.ProjectName, p.From, p.To, p.From, catalog.List(graph.Targets(p.From)))
		}
	}
	for i := known; i < len(p.r.problems); i++ {
		p.r.problems[i].Warning = len(on) > 0 && len(p.Components) == 0
	}
	return on
}

func (p *promotion) entryOf(b catalog.Binding) string {
	graph, _ := p.platform.PromotionOf(b.Organization, b.Owner.ProjectName)
	return graph.Entry()
}

// checkApproval lets a dry run through, which is what an approver looks at,
// and a pull request, which is where one approves.
func (p *promotion) checkApproval(m move) error {
	for _, b := range slices.Concat(m.put, m.remove) {
		if graph, _ := p.platform.PromotionOf(b.Organization, b.Owner.ProjectName); !graph.Targets(p.From)[p.To] || p.stored.reviewed(b) {
			continue
		}
		reason := fmt.Sprintf("the path from %s to %s requires approval; name the approver with --approved-by", p.From, p.To)
		if !p.r.DryRun {
			return fmt.Errorf("%w: %s", ErrRefused, reason)
		}
		p.r.problems.Warnf(p.r.ref, "", "%s", reason)
		break
	}
	return nil
}

func (p *promotion) checkRollbacks(m move, versions map[catalog.ID]map[string]catalog.Binding) error {
	var refused []string
	for _, b := range m.put {
		for environment, other := range versions[b.ID()] {
			if !p.Force && slices.Contains(other.RolledBack, b.Digest()) {
				refused = append(refused, b.Name()+" was rolled back in "+environment)
			}
		}
	}
	if slices.Sort(refused); len(refused) > 0 {
		return fmt.Errorf("%w: this version of %s; promote a newer one, or add --force", ErrRefused, strings.Join(refused, ", and of "))
	}
	return nil
}
