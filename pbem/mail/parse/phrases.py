"""What mail apps and gateways write, by language. Each entry is a regular expression.

To teach the reader another app or language, add to these lists. Letter case counts only where a list says so.
"""


def _words(text: str) -> list[str]:
    """Entries with spaces between them, in which `_` stands for a space."""
    return [word.replace("_", " ") for word in text.split()]


def any_of(entries: list[str]) -> str:
    return f"(?:{'|'.join(entries)})"


# Headings of quotes

FROM = _words(
    "from von de da van fra från frá od от від кого lähettäjä feladó kimden από de_la dari từ מאת من 差出人 "
    "送信者 送信元 发件人 寄件者 寄件人 보낸_?사람"
)
OTHER_FIELDS = _words(
    "to cc sent date subject reply-to an gesendet datum betreff à envoyé(?:_le)? objet para "
    "enviad[oa](?:_e[lm])? fecha asunto assunto a data inviato oggetto aan verzonden onderwerp till? "
    "skickat sendt dato ämne emne do wysłano temat кому отправлено дата тема 宛先 送信日時 日時 日付 件名 "
    "收件[人者] 发送时间 主[题旨] 날짜 제목"
)
ORIGINAL_MESSAGE = _words(
    "original_?(?:message|mail|nachricht) reply_message ursprüngliche_nachricht message_d['’]origine "
    "message_original mensaje_original mensagem_original messaggio_originale oorspronkelijk_bericht "
    "origineel_bericht oprindelig_(?:besked|meddelelse) opprinnelig_melding originalmeddelande "
    "ursprungligt_meddelande alkuperäinen_viesti oryginalna_wiadomość wiadomość_oryginalna původní_zpráva "
    "исходное_сообщение 元のメッセージ 元のメール オリジナル_?メッセージ 引用メッセージ "
    "返信元(?:の)?メッセージ 原始邮件 原始郵件 原始訊息 원본_(?:메시지|메일|이메일)"
)
FORWARDED = _words(
    "forwarded weitergeleitete message_transféré mensaje_reenviado mensagem_encaminhada messaggio_inoltrato "
    "doorgestuurd пересылаемое 転送 转发"
)
FORWARD_FOLLOWS = _words(
    "begin_forwarded_message anfang_der_weitergeleiteten_nachricht début_du_message_(?:transféré|réexpédié) "
    "転送されたメッセージ"
)
WROTE = _words(
    "wrote writes schrieb a_écrit escribió escreveu ha_scritto schreef geschreven skrev kirjoitti napisał "
    "napsal írta yazdı написал пишет пише のメール のメッセージ 書きました 写道 寫道 작성"
)
BEFORE_A_DATE = _words("On Am Le El Il Op Em Den På Dne Dnia W_dniu In_data At 在")  # case counts

# Signatures of apps

# Case counts in these two, so that they can be found where an app has glued them to a line.
SENT_FROM = _words(
    "Sent_(?:from|via|with|using) Get_(?=\\[?(?:Outlook|BlueMail|TypeApp)) "
    "Von_meinem(?:/meiner)? "
    "Gesendet_(?:von|mit|über) Diese_Nachricht_wurde_von_meinem Envoyé_(?:de|depuis|avec|à_partir) Obtenir "
    "Télécharge[rz] Enviado_(?:desde|do|de|a_partir|con|pelo) Obtener Obter Inviato_(?:da|dal|con) Ottieni "
    "Scarica Verzonden_(?:vanaf|vanuit|met|via) Verstuurd_(?:vanaf|vanuit|met) Skickat_från Hämta Sendt_fra "
    "Hent Lähetetty Wysłane_z Odesláno_z Отправлено_(?:с|со|из) Надіслано_з Dikirim_dari 发自我的 从我的 "
    "從我的 获取 내_(?=Galaxy|iPhone) 나의_(?=iPhone)"
)
# These come first in Japanese, Korean and Turkish, and in a few of Outlook's signatures.
LEADING_DEVICES = _words(
    "(?:私の|自分の)?(?:iPhone|iPad|Galaxy|Samsung|Xperia|AQUOS|Android|Windows|Outlook|Yahoo|Gmail) "
    "(?:私の|自分の)?スマートフォン スマホ(?=から) ドコモメール"
)
SENT_LAST = _words(
    "から送信(?:されました|しました)? より送信 を入手 を取得 から 에서_보냄 에서_보낸_메일 에서_보냈습니다 "
    "发送 傳送 ['’][a-zı]{3,6}_gönderildi gesendet herunterladen beziehen downloaden"
)
DEVICES = _words(
    "iphone(?:['’]a)? "
    "ipad ipod galaxy samsung android xperia aquos pixel huawei xiaomi oneplus motorola nokia htc lg "
    "blackberry outlook windows yahoo aol gmail proton(?:mail)? gmx web\\.de k-9 thunderbird bluemail "
    "typeapp airmail spark mailbox (?:smart)?phone mobile?(?:telefon|gerät)? cell tablet device handy "
    "téléphone appareil móvil celular dispositivo telefon[oe]? устройства スマートフォン スマホ "
    "ドコモメール 华为手机 手机"
)
SIGNATURE_FILLERS = _words(
    "my the an? for on and with app e?-?mail wireless verizon t-mobile at&t sprint network powered by "
    "secure new all lte ultra plus pro note tab edge work please excuse any typos brevity für mit mon ma de "
    "pour mi meu para mio per mijn voor min för mojego mého моего saya 版 用 の メール アプリ"
)

# Notices of gateways. Each is matched at the start of a line, after any labels.

LABELS = _words(
    "caution warning attention notice note alert important danger think external ext e-?mail sender message "
    "security disclaimer confidentiality confidential legal achtung vorsicht warnung hinweis externe? "
    "avertissement atención precaución aviso attenzione let_op 注意 警告 ご注意 重要 外部メール 社外メール"
)
_MAIL = r"(?:e-?mail|mail|message|communication|transmission)"
_COMPANY = r"(?:company|organi[sz]ation|university|network|firm|domain|agency|district)"
WARNINGS = [
    rf"(?:this|the following) {_MAIL} (?:\w+ ){{1,4}}(?:outside|an external|an untrusted|an unknown sender)",
    rf"this (?:\w+ ){{1,3}}outside (?:of )?(?:the|your|our) {_COMPANY}",
    rf"this is an external {_MAIL}",
    rf"external (?:{_MAIL}|sender)(?:$| ?[^\w\s])",
    r"(?:you|some people who received this message) don['’]t often get e?-?mail from",
    r"learn why this is important",
    r"(?:please )?(?:do not|don['’]t|never) (?:click|open (?:any )?(?:links|attachments))",
    r"(?:please )?(?:use|exercise) (?:\w+ )?caution (?:when|with|before|while) (?:open|click|respond|link)",
    r"(?:stop\W+)?(?:look\W+)?think before (?:you )?click",
    r"report (?:suspicious|phishing)",
    r"diese (?:e-?mail|nachricht) .{0,40}(?:außerhalb|extern)",
    r"sie erhalten nicht (?:oft|häufig) e-?mails von",
    r"klicken sie (?:nicht|keine|nur)",
    r"ce(?:t e-?mail| courriel| message| mail) .{0,40}(?:extérieur|externe)",
    r"vous n['’](?:obtenez|e recevez) pas souvent|vous ne recevez pas souvent",
    r"ne cliquez (?:pas|sur)",
    r"este (?:correo|mensaje|e-?mail) .{0,40}(?:fuera|fora|extern)",
    r"no suele recibir correo",
    r"questa (?:e-?mail|mail) .{0,40}estern",
    r"deze e-?mail .{0,40}(?:buiten|extern)",
    r"(?:この|本)(?:電子)?メールは.{0,20}(?:外部|社外|組織外|学外)",
    r"\S{1,80} からのメールを受け取る頻度は高くありません",
    r".{0,40}(?:リンク|URL|添付ファイル).{0,30}(?:クリックし|開かない|開いたり|開封)",
]
DISCLAIMERS = [
    rf"(?:this|the (?:information|contents?) (?:\w+ ){{1,3}}this) (?:electronic )?{_MAIL}\b.{{0,120}}?"
    r"(?:confidential|privileged|proprietary|intended (?:only|solely|exclusively|for the)|"
    r"(?:checked|scanned) (?:for|by)|virus)",
    r"if you (?:are not the (?:intended|named)|(?:have )?received? this .{0,30}(?:in error|by mistake))",
    r"any (?:views or opinions|unauthori[sz]ed (?:use|review|disclosure))",
    r"please consider the environment",
    r"(?:no virus(?:es)? found|virus-free\b|scanned by \w+$)",
    r".{0,60}registered in england",
    r"diese (?:e-?mail|nachricht) .{0,80}(?:vertraulich|viren)",
    r"wenn sie nicht der (?:richtige|beabsichtigte|vorgesehene)",
    r"ce(?:t e-?mail| courriel| message| mail) .{0,100}(?:confidenti|virus)",
    r"est[ea] (?:correo|mensaje|mensagem|e-?mail) .{0,100}(?:confidencial|v[ií]rus)",
    r"quest[oa] (?:messaggio|e-?mail) .{0,100}(?:riservat|virus)",
    r"(?:dit bericht|deze e-?mail) .{0,100}(?:vertrouwelijk|virus)",
    r"(?:この|本)(?:電子|E)?メール.{0,60}(?:機密|秘密|守秘|ウイルス|ウィルス)",
    r".{0,20}(?:誤って|お心当たりのない).{0,30}(?:受信|削除|破棄)",
    # What stands in a plain part when the text is only in the HTML.
    rf"(?:this (?:is an? )?|to view th(?:is|e) |your ){_MAIL}? ?.{{0,60}}\b(?:html|mime)\b",
    r"please (?:enable|use an?) html",
    r"(?:この|本)メールはHTML",
]
CONTACT_DETAILS = _words(
    "〒 株式会社 有限会社 (?:tel|fax|phone|mobile|e-?mail|mail|電話|携帯|住所|ＴＥＬ|ＦＡＸ)_?[:：.] "
    "tel_?[0-9+(]"
)

# Emoji reactions, as they look where the app has no part for them

REACTED = _words(
    "reacted_to_your_message reacted_via_gmail hat_auf_ihre_nachricht_reagiert a_réagi_à_votre_message "
    "reaccionó_a_[st]u_mensaje reagiu_à_sua_mensagem ha_reagito_al_(?:tuo_)?messaggio "
    "メッセージに(?:リアクション|反応)しました"
)
OUTLOOK_REACTIONS = _words("like heart celebrate laugh surprised sad")
TAPBACKS = _words("Liked Loved Disliked Laughed_at Emphasized Questioned Reacted_\\S{1,10}_to")

# A game's number as our mail writes it, in each language. A counter makes it a count: "対局3回".
GAME_NUMBER = r"(?:(?<![a-z])game ?#?|対局 ?|ゲ[ー-]ム ?)([0-9]{1,9})(?![0-9回日年人])"
