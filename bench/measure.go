package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// series is the runs of one command.
type series struct {
	wall, cpu []time.Duration
	// peak is the most resident memory, in MiB, of any one process in any run.
	peak int64
}

// run adds a run of a command in dir, and returns its standard output.
func (s *series) run(dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	start := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", args[0], err, &stderr)
	}
	s.wall = append(s.wall, time.Since(start))
	s.cpu = append(s.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10 // it counts bytes, and Linux KiB
	}
	s.peak = max(s.peak, peak)
	return output, nil
}

func (s *series) print(name string) {
	fmt.Printf("  %-32s %7.2fs %7.2fs %5d MiB\n", name, median(s.wall), median(s.cpu), s.peak)
}

func printHeading(runs int) {
	fmt.Printf("  %-32s %8s %8s %9s\n", fmt.Sprint("median of ", runs), "wall", "CPU", "memory")
}

// printTarget says whether a figure meets its target. A miss is no failure,
// since times depend on the machine and its load.
func printTarget(figure, target string, met bool) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
	}
	fmt.Printf("  %s; target %s: %s\n", figure, target, verdict)
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(name, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
