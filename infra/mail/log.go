package mail

import (
	"context"
	"log/slog"
)

// Log stands in for a mail server: the operator reads the mail in the log.
type Log struct {
	logger *slog.Logger
}

// NewLog returns a Log that writes to logger.
func NewLog(logger *slog.Logger) *Log {
	return &Log{logger: logger}
}

// Send logs the mail as a warning, so that a quiet log still shows it.
func (l *Log) Send(ctx context.Context, to, subject, text string) error {
	// A line break would be logged as \n, and a closing quote follows the text: either would stick to a URL.
	l.logger.WarnContext(ctx, "mail not sent, since SIGNPOST_SMTP_URL is empty", "to", to, "subject", subject, "text", oneLine(text)+" ")
	return nil
}
