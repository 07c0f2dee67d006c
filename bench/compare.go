package main

import (
	"fmt"
	"path/filepath"
)

// compare runs two commands in dir, in turn so that both meet the same load,
// after one run of each to warm the caches. It prints their median times, and
// returns what each printed.
func (s setup) compare(dir string, ours, theirs []string) (outputs [2][]byte, err error) {
	commands := [2][]string{ours, theirs}
	var times [2]series
	for round := range s.runs + 1 {
		for i, args := range commands {
			if outputs[i], err = times[i].run(dir, args...); err != nil {
				return outputs, err
			}
			if round == 0 {
				times[i] = series{}
			}
		}
	}
	printHeading(s.runs)
	for i, args := range commands {
		times[i].print(filepath.Base(args[0]))
	}
	fmt.Printf("  %-32s %8.2f %8.2f\n", "ratio", median(times[0].wall)/median(times[1].wall), median(times[0].cpu)/median(times[1].cpu))
	return outputs, nil
}
