package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// compare runs two commands in dir, in turn so that both meet the same load,
// after one run of each to warm the caches. It prints their median times, and
// returns what each printed.
func (s setup) compare(dir string, ours, theirs []string) (outputs [2][]byte, err error) {
	commands := [2][]string{ours, theirs}
	var wall, cpu [2][]time.Duration
	for round := range s.runs + 1 {
		for i, args := range commands {
			var stderr bytes.Buffer
			cmd := exec.Command(args[0], args[1:]...)
			cmd.Dir, cmd.Stderr = dir, &stderr
			start := time.Now()
			if outputs[i], err = cmd.Output(); err != nil {
				return outputs, fmt.Errorf("%s: %w\n%s", args[0], err, &stderr)
			}
			if round > 0 {
				wall[i] = append(wall[i], time.Since(start))
				cpu[i] = append(cpu[i], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			}
		}
	}
	fmt.Printf("  %-14s %8s %8s\n", fmt.Sprint("median of ", s.runs), "wall", "CPU")
	for i, args := range commands {
		fmt.Printf("  %-14s %7.2fs %7.2fs\n", filepath.Base(args[0]), median(wall[i]), median(cpu[i]))
	}
	fmt.Printf("  %-14s %8.2f %8.2f\n", "ratio", median(wall[0])/median(wall[1]), median(cpu[0])/median(cpu[1]))
	return outputs, nil
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}
