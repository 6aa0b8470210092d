package weburl

// Screen says why this server will not lead to, or call, a cleaned URL.
type Screen func(cleaned string) error

// Check lets every URL pass where there is no screen.
func (s Screen) Check(cleaned string) error {
	if s == nil {
		return nil
	}
	return s(cleaned)
}
