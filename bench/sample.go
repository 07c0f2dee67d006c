package main

import (
	"fmt"
	"path/filepath"
)

// sampleRun times the first run of a new sample, which also decrypts a secret
// and issues a certificate.
func sampleRun(s setup, dir string) error {
	var create, first, idle series
	for i := range s.runs {
		shop := filepath.Join(dir, fmt.Sprint("shop", i))
		if _, err := create.run(dir, s.bindery, "init", shop); err != nil {
			return err
		}
		for _, times := range []*series{&first, &idle} {
			if _, err := times.run(shop, s.bindery, "run"); err != nil {
				return err
			}
			if err := checkCommitted(filepath.Join(shop, "deploy.git"), 2, "deployment", "service"); err != nil {
				return err
			}
		}
	}
	printHeading(s.runs)
	create.print("bindery init")
	first.print("bindery run")
	idle.print("  with nothing to do")
	printTarget(fmt.Sprintf("%.2f s", median(first.wall)), "under 0.3", median(first.wall) < 0.3)
	return nil
}
