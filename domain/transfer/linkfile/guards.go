package linkfile

import (
	"errors"
	"regexp"
	"strings"
)

var (
	// passwordHash is the modular crypt format, Django's, or a bare digest.
	passwordHash = regexp.MustCompile(`^(\$[\w-]+\$\S{20,}|(pbkdf2|scrypt|argon2|bcrypt|sha\d+|md5)[\w-]*[$:]\S{20,}|` +
		`phpass:\S+|[[:xdigit:]]{32}|[[:xdigit:]]{40}|[[:xdigit:]]{64}|[[:xdigit:]]{128})$`)
	bcryptHash    = regexp.MustCompile(`^\$2[aby]\$`)
	stoppedStatus = regexp.MustCompile(`^(deleted|removed|trash(ed)?|disabled|inactive|deactivated|expired|paused|` +
		`blocked|banned|suspended|revoked|draft|unpublished|off|false|no|0|4\d\d)$`)

	errProtected = errors.New("the link had a password, which the file does not hold; write a new one in a column called password")
	errDisabled  = errors.New("the link was disabled or banned; empty that cell to import it as a working link")
	errStopped   = errors.New("marks a link that no longer worked; empty that cell to import it as a working link")
	errRewrite   = errors.New("marks a rule that serves a page in place of redirecting; write 302 to import it as a link")
	errHash      = errors.New("is a hash of a kind that cannot be checked; write the password itself, or a bcrypt hash")
)

// setGuard reads a cell that says whether the link works, or for whom.
func (rec *Record) setGuard(f Field, cell string) error {
	switch f {
	case fieldStatus:
		return rec.setStatus(cell)
	case fieldPassword:
		return rec.setPassword(cell)
	}
	set, err := parseFlag(cell)
	switch f {
	case fieldArchived:
		rec.Archived = rec.Archived || set
	case fieldHasPassword:
		rec.protected = rec.protected || set
	case fieldEnabled:
		rec.disabled = rec.disabled || !set
	case fieldDisabled:
		// Some products write when the link was disabled.
		if err != nil && isDate(cell) {
			set, err = true, nil
		}
		rec.disabled = rec.disabled || set
	}
	return err
}

func (rec *Record) setStatus(cell string) error {
	switch status := simplify(cell); {
	case status == "archived", status == "hidden":
		rec.Archived = true
	case isStoppedStatus(cell):
		return errStopped
	case status == "200":
		return errRewrite
	}
	return nil
}

func isStoppedStatus(cell string) bool {
	return stoppedStatus.MatchString(simplify(cell))
}

func (rec *Record) setPassword(cell string) error {
	switch lower := strings.ToLower(cell); {
	// Some exports, such as Kutt's, say here only whether there is a password.
	case lower == "false", lower == "no", lower == "0":
	case lower == "true", lower == "yes", lower == "1", strings.Trim(cell, "*•") == "":
		rec.protected = true
	case bcryptHash.MatchString(cell):
		rec.PasswordHash = cell
	case passwordHash.MatchString(cell):
		return errHash
	default:
		rec.Password = cell
	}
	return nil
}

func (rec *Record) checkGuards() error {
	if rec.disabled {
		return errDisabled
	}
	if rec.protected && rec.Password == "" && rec.PasswordHash == "" {
		return errProtected
	}
	return nil
}
