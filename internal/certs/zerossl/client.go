package zerossl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/bindery-dev/bindery/internal/certs/acme/dns01"
)

const (
	requestTimeout = time.Minute
	maxAnswer      = 8 << 20
	// ZeroSSL publishes no rate for this API, and allows 7 a second over ACME.
	requestsPerSecond = 5
	requestBurst      = 20
	maxAttempts       = 5
	firstRetry        = 100 * time.Millisecond
	maxRetryAfter     = time.Minute
)

// client calls ZeroSSL's REST API. It takes the types of caddyserver/zerossl
// but not its client, which cannot turn strict_domains off, takes an HTTP 429
// for success, and fails on a list's page number and on a CAA error's details.
type client struct {
	server  string
	key     string
	http    *http.Client
	limiter *rate.Limiter
}

func newClient(server, key string) *client {
	return &client{
		server: strings.TrimSuffix(server, "/"),
		key:    key,
		http: &http.Client{
			Timeout: requestTimeout,
			// The key goes to the configured server alone.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		limiter: rate.NewLimiter(requestsPerSecond, requestBurst),
	}
}

// call is send with retries, for a request that is safe to repeat.
func (c *client) call(ctx context.Context, method, path string, form url.Values, result any) error {
	return retry(ctx, func() error { return c.send(ctx, method, path, form, result) })
}

// retry repeats an attempt a few times, while its error is transient.
func retry(ctx context.Context, attempt func() error) error {
	delay := firstRetry
	for n := 1; ; n++ {
		err := attempt()
		if n == maxAttempts || !transient(err) {
			return err
		}
		if down := new(outage); errors.As(err, &down) {
			if down.retryAfter > maxRetryAfter {
				return err
			}
			delay = max(delay, down.retryAfter)
		}
		if ended := dns01.Sleep(ctx, delay); ended != nil {
			return fmt.Errorf("%w, after: %w", ended, err)
		}
		delay = min(3*delay, maxRetryAfter)
	}
}

// send makes one request. No error quotes a body, which could echo the key.
func (c *client) send(ctx context.Context, method, path string, form url.Values, result any) error {
	if err := c.limiter.Wait(ctx); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.server+path, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "ApiKey "+c.key)
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return &outage{error: err}
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return &outage{error: fmt.Errorf("read ZeroSSL's answer: %w", err)}
	}

	status := fmt.Errorf("%s answered HTTP %d", c.server, response.StatusCode)
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &outage{error: status, retryAfter: time.Duration(seconds) * time.Second}
	}
	// Errors come with HTTP 200, and "success" may be a bool, a number or absent.
	var answer struct {
		Error *apiError `json:"error"`
	}
	err = json.Unmarshal(body, &answer)
	switch {
	case err == nil && answer.Error != nil:
		answer.Error.Type = strings.ReplaceAll(answer.Error.Type, c.key, "[key]")
		return answer.Error
	case response.StatusCode != http.StatusOK:
		return status
	case err != nil || json.Unmarshal(body, result) != nil:
		return &outage{error: fmt.Errorf("%s did not answer with ZeroSSL's JSON", c.server)}
	}
	return nil
}
