"""Vietnamese. `sea-g2p` knows its abbreviations, so only those that stand beside a number are here."""

from alento.text.spoken.lexicon import Cues, Lexicon
from alento.text.spoken.lexicons.common import CODES, PRODUCTS
from alento.text.spoken.rules import Words, table, words

LEXICON = Lexicon(
    months=[f"tháng {number}" for number in "một,hai,ba,tư,năm,sáu,bảy,tám,chín,mười,mười một,mười hai".split(",")],
    short_months={},
    weekdays=table("T2 = thứ hai; T3 = thứ ba; T4 = thứ tư; T5 = thứ năm; T6 = thứ sáu; T7 = thứ bảy; CN = chủ nhật"),
    function_words=words("""
        tôi bạn anh chị em nó là và hoặc nhưng thì mà của cho với ở trong ngoài trên dưới từ đến đã đang sẽ không có
        các những này đó ngay nhé nha rồi để khi nếu
    """),
    terms=table("""
        decimal = phẩy; dotted|. = chấm; minus = trừ; negative = âm; range = đến; ratio = trên; becomes = thành
        between = giữa; or = hoặc; per|out of|step of|over|pressure|/ = trên; price per = một; power = mũ
        sharp|hash = thăng; star = sao; heart = trái tim; rhesus + = dương; rhesus - = âm; @ = a còng; _ = gạch dưới
        - = gạch; + = cộng; & = và; = = bằng; % = phần trăm; ° = độ; × = nhân; ÷ = chia; § = mục; ± = cộng trừ
        ≈ = khoảng; ² = bình phương; ³ = lập phương; # = số; < = nhỏ hơn; > = lớn hơn; ≤ = nhỏ hơn hoặc bằng
        ≥ = lớn hơn hoặc bằng; ≠ = khác; √ = căn bậc hai của; ∞ = vô cùng; π = pi; ‰ = phần nghìn; ¬ = không
        ✓ = có; ✗ = không
    """),
    hearts=table("tôi|anh|em|con|mẹ|mình = yêu"),
    titles={},
    connectives={},
    abbreviations=table("OTP = ô tê pê"),
    labels=table("Q. = quận; P. = phường; tr. = trang"),
    homographs=words(""),
    word_endings=words("ai ca co de"),
    units=table("""
        % = phần trăm; ° = độ; °C|° C = độ xê; °F = độ ép; km = ki lô mét; m = mét; cm = xen ti mét; mm = mi li mét
        m²|m2 = mét vuông; cm²|cm2 = xen ti mét vuông; km²|km2 = ki lô mét vuông; m³|m3 = mét khối
        cm³|cm3 = xen ti mét khối; ha = héc ta; kg = ki lô gam; g = gam; mg = mi li gam; µg = mi crô gam; l|L = lít
        ml|mL = mi li lít; mmol = mi li mol; h = giờ; min|ph = phút; s = giây; ms = mi li giây; kcal = ki lô ca lo
        Pa = pát can; hPa = héc tô pát can; kPa = ki lô pát can; mmHg = mi li mét thủy ngân; W = oát
        kW = ki lô oát; MW = mê ga oát; kWh = ki lô oát giờ; V = vôn; kV = ki lô vôn; mA = mi li am pe
        mAh = mi li am pe giờ; Ω = ôm; Hz = héc; kHz = ki lô héc; MHz = mê ga héc; GHz = gi ga héc; dB = đề xi ben
        kB|KB = ki lô bai; MB = mê ga bai; GB = gi ga bai; TB = tê ra bai
    """),
    unclear_letters=words("K M"),
    currencies=table("""
        đ|₫|đồng|VND|VNĐ|vnd|vnđ = đồng; $|US$|USD = đô la; A$|AUD = đô la Úc; C$|CAD = đô la Ca na đa; €|EUR = ơ rô
        £|GBP = bảng; ¥|JPY = yên; ₹ = ru pi; ₩ = won; ₽ = rúp; ₿ = bitcoin
    """),
    scales=table("k|nghìn = nghìn; ngàn = ngàn; M|tr|triệu = triệu; bn|tỷ|tỉ = tỷ; tn = nghìn tỷ"),
    clock_marks=words("h giờ"),
    hours=words("tiếng"),
    minutes=words("phút"),
    kings=words("Louis Henry Charles George Napoleon Phaolô"),
    queens=words("Elizabeth"),
    cues=Cues(
        counted=Words("người, dân, lượt, khách, hộ, học sinh, sinh viên, con, cái, chiếc, cây, bản, phiếu, ca"),
        measures=Words("""
            giây, phút, giờ, tiếng, ngày, tuần, tháng, năm, tuổi, lần, mét, cân, ký, tấn, lít, độ, bước, trang, viên,
            cốc, ly, thìa, muỗng, chén, nghìn, ngàn, triệu, tỷ, đô
        """),
        quantity=Words("tổng, khoảng, gần, hơn, giá, chỉ, bằng, số lượng, số tiền, dân số, ="),
        label=Words("ghế, phòng, cửa, tuyến, lớp, số, tầng, hàng"),
        code=Words(f"{CODES}, mã, mã số, mật khẩu, ô tê pê, đuôi"),
        identifier=Words("số, tài khoản, đơn hàng"),
        link=Words("là, :"),
        call=Words("gọi, gọi số, gọi cho, bấm, điện thoại, tổng đài, hotline, cấp cứu"),
        emergency=Words("111, 112, 113, 114, 115"),
        version=Words(f"{PRODUCTS}, phiên bản, bản, mục, hình, bảng"),
        date=Words("ngày, hôm, mùng, mồng, mừng, lễ, dịp, sáng, trưa, chiều, tối, đêm, hạn, chủ nhật"),
        expiry=Words("tháng, hạn, từ, đến"),
        rating=Words("điểm, sao, đau, đánh giá"),
        step=Words("bước, trang, phần, câu, tập"),
        pressure=Words("huyết áp"),
        share=Words("số, của, dân số, diện tích"),
        span=Words("từ, mở cửa, mỗi ngày, một ngày"),
        arithmetic=Words("tính, bằng"),
        ratio=Words("tỷ lệ, tỉ lệ, pha"),
        verse=Words("thi thiên, giăng, câu"),
        clock=Words("lúc, vào, từ, đến, trước, sau"),
        hour=Words("lúc"),
        duration=Words("dài, mất, còn lại"),
        brief=Words("bài hát, video, clip"),
        network=Words("mạng, sóng, gói, điện thoại"),
        key=Words("bấm, nhấn, ấn, gọi, phím, soạn"),
        blood=Words("máu"),
        affection=Words("yêu, thương, nhớ, cảm ơn"),
        site=Words("trang, web, truy cập"),
        reference=Words(""),
        division=Words("chương, phần, phụ lục, thế kỷ, thế kỉ, quyển, tập, điều, mục, khóa, khoá, đại hội, thứ"),
        series=Words("quý, loại, cấp, hạng, giai đoạn, độ, chiến"),
        lettered=Words("chữ, vitamin, cỡ, size, tia, gan"),
        king=Words("vua, giáo hoàng, hoàng đế"),
        queen=Words("nữ hoàng"),
    ),
)

SCORES = Words("tỷ số, tỉ số, thắng, thua, hòa, hoà")  # near a score, which is said as its two numbers
