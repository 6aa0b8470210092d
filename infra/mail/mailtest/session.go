package mailtest

import (
	"io"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"strings"

	"github.com/emersion/go-smtp"
)

type session struct {
	server     *Server
	recipients []string
}

func (s *session) Mail(string, *smtp.MailOptions) error { return nil }
func (s *session) Reset()                               { s.recipients = nil }
func (s *session) Logout() error                        { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if s.server.Failing.Load() {
		return &smtp.SMTPError{Code: 451, Message: "try again later"}
	}
	s.recipients = append(s.recipients, to)
	return nil
}

func (s *session) Data(data io.Reader) error {
	parsed, err := mail.ReadMessage(data)
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(parsed.Header.Get("Subject"))
	if err != nil {
		return err
	}
	body := parsed.Body
	if parsed.Header.Get("Content-Transfer-Encoding") == "quoted-printable" {
		body = quotedprintable.NewReader(body)
	}
	text, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	for _, to := range s.recipients {
		s.server.keep(Message{To: to, Subject: subject, Text: strings.ReplaceAll(string(text), "\r\n", "\n")})
	}
	return nil
}
