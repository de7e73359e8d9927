# Removes Headroom from the agents' settings before its files are deleted. An update also runs the uninstaller.
!macro customUnInstall
  ${ifNot} ${isUpdated}
    # Without a terminal on stdin, `headroom uninstall` keeps the user's data.
    nsExec::ExecToLog '"$SYSDIR\cmd.exe" /d /s /c ""$INSTDIR\resources\bin\headroom.cmd" uninstall <NUL"'
    Pop $0
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "${APP_ID}"
  ${endIf}
!macroend
