package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofiber/fiber/v2"
)

const destination = "https://shop.example/collections/spring-sale"

// process is a server on loopback.
type process struct {
	command *exec.Cmd
	url     string
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// startProcess runs the command that listens on a free address, and waits until it does.
func startProcess(listenOn func(address string) (*exec.Cmd, error)) (*process, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	command, err := listenOn(address)
	if err != nil {
		return nil, err
	}
	if command.Stderr == nil {
		command.Stderr = os.Stderr
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{command: command, url: "http://" + address}
	_, err = waitUntil(time.Minute, func() (bool, error) {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil, nil
	})
	if err != nil {
		p.stop()
	}
	return p, err
}

func (p *process) stop() {
	_ = p.command.Process.Signal(syscall.SIGTERM)
	_ = p.command.Wait() // the bare handler dies of the signal
}

// megabytes reads a line of the process's status, such as VmRSS, or VmHWM for its peak. It is 0 outside Linux.
func (p *process) megabytes(line string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	match := regexp.MustCompile(line + `:\s+(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return kilobytes * 1024 / 1e6
}

func (p *process) pause() (resume func()) {
	_ = p.command.Process.Signal(syscall.SIGSTOP) // a process that has ended fails the next request
	return func() { _ = p.command.Process.Signal(syscall.SIGCONT) }
}

// cpuMicroseconds adds up the process's user and system time.
func (p *process) cpuMicroseconds() float64 {
	return sumOfTicks(fmt.Sprintf("/proc/%d/stat", p.command.Process.Pid), 13, 14)
}

// machineMicroseconds adds up the time in which any core was busy.
func machineMicroseconds() float64 {
	return sumOfTicks("/proc/stat", 1, 2, 3, 6, 7)
}

// sumOfTicks reads fields that count hundredths of a second. It is 0 outside Linux.
func sumOfTicks(path string, places ...int) (microseconds float64) {
	stat, _ := os.ReadFile(path)
	for place, field := range strings.Fields(string(stat)) {
		if ticks, _ := strconv.ParseFloat(field, 64); slices.Contains(places, place) {
			microseconds += ticks * 1e4
		}
	}
	return microseconds
}

// waitUntil returns how long done took to report true.
func waitUntil(timeout time.Duration, done func() (bool, error)) (time.Duration, error) {
	for started := time.Now(); time.Since(started) < timeout; time.Sleep(50 * time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return time.Since(started), err
		}
	}
	return timeout, errors.New("gave up waiting after " + timeout.String())
}

func serveBare(address string) error {
	app := fiber.New(fiber.Config{DisableStartupMessage: true})
	app.Get("/*", func(c *fiber.Ctx) error { return c.Redirect(destination) })
	return app.Listen(address)
}

func startBare() (*process, error) {
	return startProcess(func(address string) (*exec.Cmd, error) {
		self, err := os.Executable()
		return exec.Command(self, "-serve-bare", address), err
	})
}

func (b *bench) startNginx() (*process, error) {
	return startProcess(func(address string) (*exec.Cmd, error) {
		path := filepath.Join(b.dir, "nginx.conf")
		settings := fmt.Sprintf(`daemon off; worker_processes auto; pid nginx.pid; events {}
			http { access_log off; keepalive_requests 100000000; server { listen %s; return 302 %s; } }`, address, destination)
		return exec.Command("nginx", "-e", "stderr", "-p", b.dir, "-c", path), os.WriteFile(path, []byte(settings), 0o600)
	})
}
