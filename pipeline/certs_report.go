package pipeline

import "slices"

// reportCertificate keeps what an earlier attempt issued for good.
func (r *runner) reportCertificate(o *order) Certificate {
	row := Certificate{Namespace: o.Ref.Namespace, Name: o.Ref.Name, Issuer: o.IssuerRef.Name, Entry: o.entry, Due: o.status.Due, Issued: o.issued, RetryAt: o.status.RetryAt, Error: o.status.LastError}
	if current := o.status.Current; current != nil {
		row.Names, row.NotAfter, row.RenewAt = slices.Clone(current.Names), current.NotAfter, current.RenewAt
	}
	if o.err != nil {
		row.Error = o.err.Error()
	}
	for _, text := range []*string{&row.Namespace, &row.Name, &row.Due, &row.Error} {
		*text = r.guard.Redact(*text)
	}
	for n := range row.Names {
		row.Names[n] = r.guard.Redact(row.Names[n])
	}
	rows := &r.report.Certificates
	if n := slices.IndexFunc(*rows, func(c Certificate) bool {
		return c.Entry == row.Entry && c.Namespace == row.Namespace && c.Name == row.Name
	}); n >= 0 {
		row.Issued = row.Issued || (*rows)[n].Issued
		(*rows)[n] = row
	} else {
		*rows = append(*rows, row)
	}
	return row
}
