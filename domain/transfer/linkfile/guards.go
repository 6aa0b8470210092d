package linkfile

import (
	"errors"
	"regexp"
	"strings"
)

// Words for a link that works, and for one that does not.
const (
	workingWords = `enabled?|active|aktiv|actif|activ[oa]|attivo|ativo|actief|live|online|published|public|visible|valid|working|available`
	stoppedWords = `deleted|removed|trash\w*|disabled|inactive|inaktiv|deactivated|expired|paused|blocked|banned|suspended|revoked|` +
		`draft|unpublished|private|stopped|ended|cancell?ed|closed|retired|dead|spam|offline`
)

var (
	// passwordHash is the modular crypt format, LDAP's, Django's, or a digest in hexadecimal or base64.
	passwordHash = regexp.MustCompile(`^(\$[\w-]+\$\S{20,}|\{[\w.-]+\}\S{12,}|(?i:pbkdf2|scrypt|argon2|bcrypt|sha\d+|md5)[\w-]*[$:]\S{20,}|` +
		`phpass:\S+|(\*|0x|\\x|md5)?[[:xdigit:]]{32,}([:$]\S+)?|[A-Za-z\d+/]{22,}==?|[A-Za-z\d+/]{64,})$`)
	bcryptHash = regexp.MustCompile(`^\$2[aby]\$`)
	// noPassword is what people write for none, once it is simplified.
	noPassword    = regexp.MustCompile(`^(na|nan|nil|null|none|empty|blank|unset|notset|nopassword|notapplicable)$`)
	stoppedStatus = regexp.MustCompile(`^(` + stoppedWords + `|not(` + workingWords + `)|off|false|no|0|4\d\d)$`)
	workingStatus = regexp.MustCompile(`^(` + workingWords + `|ok|open|running|approved|on|true|yes|1|permanent|temporary|30[12378])$`)

	errUnknownStatus = errors.New("is not known to mean a working link; write active, or leave the column out")
	errPlaceholder   = errors.New("looks like a placeholder, but could be a password; empty that cell if the link had none, " +
		"or write the password's bcrypt hash")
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
	case !isWorkingStatus(cell):
		return errUnknownStatus
	}
	return nil
}

func isWorkingStatus(cell string) bool {
	return workingStatus.MatchString(simplify(cell)) || isPlaceholder(cell)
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
	// Taking it for the password would lock a public link, and dropping it could open a locked one.
	case isPlaceholder(cell), noPassword.MatchString(simplify(cell)):
		return errPlaceholder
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
