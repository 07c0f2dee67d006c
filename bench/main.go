// Command bench times Bindery beside the tools that it replaces. It asserts no
// time, and skips a measurement whose data is absent. Each measurement has a
// file, and a line in run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

// setup is what the measurements share. Its paths are absolute.
type setup struct {
	bindery, tools, data string
	runs                 int
}

// errNoData skips a measurement.
var errNoData = errors.New("its data is absent")

func main() {
	var s setup
	flag.StringVar(&s.bindery, "bindery", "bin/bindery", "the program to measure")
	flag.StringVar(&s.tools, "tools", ".tools/bench/bin", "the folder of the programs to compare with")
	flag.StringVar(&s.data, "data", "../shared/data", "the folder of real inputs")
	flag.IntVar(&s.runs, "runs", 9, "how many runs each median is of")
	flag.Parse()
	if err := run(s); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(s setup) (err error) {
	if s.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	for _, path := range []*string{&s.bindery, &s.tools, &s.data} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	for _, m := range []struct {
		name    string
		measure func(setup) error
	}{
		{"Recursive build of flux-home-ops", fluxBuild},
		{"1,000 unchanged secrets, with 20 ms added to each request", unchangedSecrets},
		{"One file committed to a repository of 20,000 files and 5,000 commits", commitOneFile},
		{"Status of 1,000 components with two probes each", statusOfComponents},
	} {
		fmt.Println(m.name)
		if err := m.measure(s); errors.Is(err, errNoData) {
			fmt.Println("  skipped:", err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return nil
}
