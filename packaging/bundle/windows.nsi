; The recipe of the Windows installer, for NSIS 3. make.py writes the file that it includes.
!include "..\..\build\installer.nsh"
!include "MUI2.nsh"

!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Fitscope"

; Debian's NSIS can make a 64-bit installer, which Wine runs without its 32-bit half.
!if /FileExists "${NSISDIR}\Stubs\zlib-amd64-unicode"
  Target amd64-unicode
!else
  Unicode true
!endif
Name "Fitscope"
OutFile "..\..\dist\${NAME}-setup.exe"
BrandingText "Fitscope ${VERSION}"
ManifestDPIAware true
; For this user alone, as many people may not install for everyone on their work computer.
RequestExecutionLevel user
InstallDir "$LOCALAPPDATA\Programs\Fitscope"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"

!define MUI_ICON "..\..\build\fitscope.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs Fitscope ${VERSION} for you, and needs no administrator.$\r$\n$\r$\nIt replaces any earlier version. Your tables, models, projects and settings stay as they are."
!define MUI_FINISHPAGE_RUN "$INSTDIR\fitscope.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Fitscope is open. Save your work and close it, then press Retry." /SD IDCANCEL IDRETRY +2
    Abort "Nothing was changed."
  ${Loop}
!macroend

; By name, since the user may have saved files beside the program.
!macro RemoveProgram
  !insertmacro WaitUntilClosed fitscope.exe
  !insertmacro WaitUntilClosed fitscope-cli.exe
  ${If} ${FileExists} "$INSTDIR\uninstall-fitscope.exe"
    RMDir /r "$INSTDIR\_internal"
    Delete "$INSTDIR\fitscope.exe"
    Delete "$INSTDIR\fitscope-cli.exe"
    Delete "$INSTDIR\LICENCES.txt"
  ${EndIf}
!macroend

; A table gains an "Open with" entry, and keeps its usual program.
!macro AddType extension title own
  WriteRegStr HKCU "${CLASSES}\Fitscope.${extension}" "" "${title}"
  WriteRegStr HKCU "${CLASSES}\Fitscope.${extension}\DefaultIcon" "" "$INSTDIR\fitscope.exe,0"
  WriteRegStr HKCU "${CLASSES}\Fitscope.${extension}\shell\open\command" "" '"$INSTDIR\fitscope.exe" "%1"'
  WriteRegStr HKCU "${CLASSES}\.${extension}\OpenWithProgids" "Fitscope.${extension}" ""
  !if ${own}
    WriteRegStr HKCU "${CLASSES}\.${extension}" "" "Fitscope.${extension}"
  !endif
!macroend

!macro RemoveType extension title own
  DeleteRegKey HKCU "${CLASSES}\Fitscope.${extension}"
  DeleteRegValue HKCU "${CLASSES}\.${extension}\OpenWithProgids" "Fitscope.${extension}"
  !if ${own}
    DeleteRegKey HKCU "${CLASSES}\.${extension}"
  !endif
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  ; Libraries of an earlier version must not mix with these.
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\uninstall-fitscope.exe"
  File /r "..\..\dist\fitscope\*"

  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\Fitscope.lnk" "$INSTDIR\fitscope.exe"
  !insertmacro ForEachType AddType
  WriteRegStr HKCU "${LISTING}" "DisplayName" "Fitscope"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\fitscope.exe,0"
  WriteRegStr HKCU "${LISTING}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall-fitscope.exe"'
  WriteRegDWORD HKCU "${LISTING}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
  !insertmacro TellExplorer
SectionEnd

Section "Uninstall"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall-fitscope.exe"
  RMDir "$INSTDIR"
  RMDir /r "$LOCALAPPDATA\Fitscope\kernels"
  Delete "$SMPROGRAMS\Fitscope.lnk"
  !insertmacro ForEachType RemoveType
  DeleteRegKey HKCU "${LISTING}"
  !insertmacro TellExplorer
SectionEnd
