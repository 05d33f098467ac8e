package controls

// RuleDefinitions explains the built-in rules.
func RuleDefinitions(language Language) []Definition {
	return []Definition{
		define(WellFormed, language, "Complete and well formed\n완전하고 올바른 기록",
			"The change has a unique id, a vendor, a real time, and an old or a new account. A row that fails is an input error and has no effect on other rows.\n"+
				"변경에 고유한 번호, 거래처, 올바른 일시, 이전 계좌 또는 새 계좌가 있어야 합니다. 충족하지 못한 행은 입력 오류이며 다른 행에 영향을 주지 않습니다."),
		define(ApprovedInTime, language, "Approved before the change\n변경 전 승인",
			"In every approval stage, the latest decision before the deadline is an approval, and enough different people approved. The deadline is the change or, if the settings say so, the first payment.\n"+
				"모든 결재 단계에서 기한 전의 마지막 결재가 승인이고, 필요한 수의 서로 다른 사람이 승인해야 합니다. 기한은 변경 시점이며, 설정에 따라 첫 지급 시점이 될 수 있습니다."),
		define(IndependentApprover, language, "Independent approver\n독립적인 결재자",
			"The approver is neither the person who requested the change nor the one who keyed it.\n"+
				"결재자가 변경의 요청자나 입력자와 달라야 합니다."),
		define(AccountMatches, language, "The approved account is the one in the ERP\n승인 계좌와 ERP 계좌의 일치",
			"The approved account is the one that was entered, the vendor master lists it unless a later change replaced it, and the replaced account is gone.\n"+
				"승인된 계좌가 입력된 계좌와 같고, 이후 변경이 없는 한 거래처 마스터에 있으며, 이전 계좌는 남아 있지 않아야 합니다."),
	}
}

// SignalDefinitions explains the signals, in the order of [SignalNames].
func SignalDefinitions(language Language) []Definition {
	return []Definition{
		define(Reverted, language, "Changed and changed back\n변경 후 원복",
			"A later change restored the old account soon afterwards.\n"+
				"얼마 지나지 않아 이전 계좌로 되돌려졌습니다."),
		define(PaidSoon, language, "Paid soon after\n변경 직후 지급",
			"The new account was paid soon after the change.\n"+
				"변경 직후 새 계좌로 지급되었습니다."),
		define(PaidUnapproved, language, "Paid without approval\n미승인 지급",
			"The new account was paid while the change did not stand approved.\n"+
				"승인되지 않은 상태에서 새 계좌로 지급되었습니다."),
		define(PaidOtherAccount, language, "Paid to another account\n다른 계좌로 지급",
			"A payment on a later day went to an account that the vendor did not hold then.\n"+
				"변경 다음 날 이후, 당시 거래처 계좌가 아닌 곳으로 지급되었습니다."),
		define(SharedAccount, language, "Shared account\n계좌 중복",
			"The new account is also an employee's or another vendor's.\n"+
				"새 계좌가 임직원이나 다른 거래처의 계좌와 같습니다."),
		define(ApproverUnauthorized, language, "Approver without authority\n권한 없는 결재자",
			"An approver lacks vendor:approve, is unknown or inactive, or decided outside their valid dates.\n"+
				"결재자가 vendor:approve 권한이 없거나, 목록에 없거나, 비활성이거나, 유효 기간 밖에 결재했습니다."),
		define(Unverified, language, "Not verified\n계좌 미검증",
			"Nobody independent verified the new account before the first payment.\n"+
				"첫 지급 전에 독립적인 사람이 새 계좌를 검증하지 않았습니다."),
		define(HolderMismatch, language, "Holder is not the vendor\n예금주 불일치",
			"The new account's holder and the vendor's name differ.\n"+
				"새 계좌의 예금주가 거래처명과 다릅니다."),
		define(DormantVendor, language, "Dormant vendor\n휴면 거래처",
			"The vendor had been paid before, but not for a long time.\n"+
				"지급 이력은 있으나 오랫동안 지급이 없던 거래처입니다."),
		define(FrequentChanges, language, "Frequent changes\n잦은 변경",
			"It is at least the vendor's third change in a short time.\n"+
				"짧은 기간에 세 번째 이상의 변경입니다."),
	}
}

func define(id string, language Language, title, description phrase) Definition {
	return Definition{id, title.in(language), description.in(language)}
}
