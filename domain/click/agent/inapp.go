package agent

// The values of Agent.InApp.
const (
	Instagram = "Instagram"
	Facebook  = "Facebook"
	Messenger = "Messenger"
	Threads   = "Threads"
	TikTok    = "TikTok"
	LINE      = "LINE"
	KakaoTalk = "KakaoTalk"
	Naver     = "Naver"
	WeChat    = "WeChat"
	X         = "X"
	LinkedIn  = "LinkedIn"
	Google    = "Google"
	Snapchat  = "Snapchat"
	// WebView is the built-in browser of any other app.
	WebView = "WebView"
)
